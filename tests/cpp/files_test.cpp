// .npy files.

#include "support.hpp"

#include <sstream>

namespace {

using namespace std::string_literals;

std::string npy(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size() & 255);
  length[1] = static_cast<char>(header.size() >> 8);
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

Array load_bytes(const std::string& bytes) {
  const Scratch scratch;
  return cr::load(scratch.write("a.npy", bytes));
}

TEST(files, SavesWhatNumPyWould) {
  const Scratch scratch;
  cr::save(scratch / "a.npy", stored({1, 2, 3}, cr::int16));
  std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (3,), }";
  header.resize(117, ' ');
  EXPECT_EQ(read_bytes(scratch / "a.npy"), npy(header + '\n', "\1\0\2\0\3\0"s));
}

TEST(files, EveryDtypeAndLayoutComesBack) {
  const Scratch scratch;
  const Array bytes = stored(ramp(768), cr::int32).astype(cr::uint8) & 1;
  for (const cr::DType dtype :
       {cr::bool_, cr::int8, cr::uint16, cr::int32, cr::uint64, cr::float16, cr::float32,
        cr::float64, cr::complex64, cr::complex128, cr::vec::float3, cr::vec::double16}) {
    if (!has_doubles() && dtype.kind() >= cr::Kind::Real &&
        cr::finfo(cr::DType(dtype.scalar_type())).bits == 64)
      continue;
    const Array m = bytes.view(dtype).reshape(2, -1);
    for (const Array& a : {m, m.transpose(), Array(m(0, 0)), Array(m(slice(0)))}) {
      cr::save(scratch / "a.npy", a);
      const Array back = cr::load(scratch / "a.npy");
      EXPECT_EQ(back.dtype(), dtype);
      EXPECT_EQ(back.shape(), a.shape());
      EXPECT_EQ(items(back.ravel().view(cr::uint8)), items(a.ravel().view(cr::uint8))) << dtype;
    }
  }
}

TEST(files, ReadsOtherSpellingsOfTheHeader) {
  EXPECT_ITEMS(
      load_bytes(npy(R"({"shape":(2L,2L),"descr":"uint8","fortran_order":True})", "\1\2\3\4", 2)),
      1, 3, 2, 4);
  EXPECT_ITEMS(load_bytes(npy("{'descr': '>i2', 'fortran_order': False, 'shape': ()}", "\1\2", 3)),
               258);
  EXPECT_ITEMS(load_bytes(npy("{'descr': '?', 'fortran_order': False, 'shape': (2,)}", "\7\0"s)), 1,
               0);
  EXPECT_EQ(load_bytes(npy("{'descr': '>c8', 'fortran_order': False, 'shape': ()}",
                           "\x3f\x80\0\0\x40\0\0\0"s))
                .item<std::complex<float>>(),
            std::complex<float>(1, 2));
  EXPECT_EQ(load_bytes(npy("{'descr': [(('x', 's0'), '|i1'), (('y', 's1'), '|i1')], "
                           "'fortran_order': False, 'shape': (1,)}",
                           "\1\2"))
                .item<cr::vec::Char2>(),
            cr::vec::make_char2(1, 2));
}

TEST(files, RefusesDamagedAndUnsupportedFiles) {
  const auto with = [](const std::string& descr, const std::string& shape) {
    return npy("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + "}", "1234");
  };
  EXPECT_ERROR(FileError, "missing.npy", cr::load("missing.npy"));
  EXPECT_ERROR(FileError, "a.npy", load_bytes("not an array at all"));
  EXPECT_ERROR(FileError, "cut short", load_bytes(with("'<f4'", "(1000000,)")));
  EXPECT_ERROR(FileError, "more than the device allows",
               load_bytes(with("'<f4'", "(1000000000000,)")));
  EXPECT_ERROR(FileError, "pickle", load_bytes(with("'|O'", "(1,)")));
  EXPECT_ERROR(FileError, "<U1", load_bytes(with("'<U1'", "(1,)")));
  EXPECT_ERROR(FileError, "a.npy", load_bytes(with("'<f4'", "(-1,)")));
  EXPECT_ERROR(FileError, "a.npy", load_bytes(with("'<f4'", "(4294967296, 4294967296)")));
  const std::string whole = with("'<f4'", "(1,)");
  for (std::size_t length = 0; length < whole.size(); ++length) {
    EXPECT_ERROR(FileError, "a.npy", load_bytes(whole.substr(0, length))) << length;
  }
}

TEST(files, AStreamHoldsOneArrayAfterAnother) {
  std::stringstream stream;
  cr::save(stream, stored({1, 2, 3}, cr::int16));
  cr::save(stream, stored({4}));
  EXPECT_TRUE(same(items(cr::load(stream)), {1, 2, 3}));
  EXPECT_TRUE(same(items(cr::load(stream)), {4}));
  EXPECT_THROW(cr::load(stream), cr::FileError);
}

TEST(files, AFailedSaveLeavesTheOldFile) {
  const Scratch scratch;
  const auto path = scratch.write("a.npy", "old");
  EXPECT_ERROR(IndexError, "take", cr::save(path, cr::take(cr::arange(2), cr::to_device({2}))));
  EXPECT_EQ(read_bytes(path), "old");
  EXPECT_ERROR(FileError, "nowhere", cr::save(scratch / "nowhere/a.npy", cr::arange(2)));
}

TEST(files, RowsAreReadAndWrittenInPlace) {
  const Scratch scratch;
  const Array all = cr::arange(24, cr::int16).reshape(4, 3, 2);
  cr::save(scratch / "f.npy", cr::zeros(all.shape(), cr::int16, {.order = cr::Order::F}));
  for (const cr::NpyFile& file : {cr::NpyFile::create(scratch / "c.npy", all.shape(), cr::int16),
                                  cr::NpyFile(scratch / "f.npy")}) {
    file.write(1, all(slice(1, 3)));
    file.write(4, all(slice(0)));
    EXPECT_ITEMS(file.read(2, 9), 12, 13, 14, 15, 16, 17, 0, 0, 0, 0, 0, 0);
    file.write(0, all(slice(1)));
    file.write(3, all(slice(3, 4)));
    EXPECT_SHAPE(file.read(4, 4), 0, 3, 2);
    EXPECT_ERROR(IndexError, "cannot write 2 rows at 3 of 4", file.write(3, all(slice(2))));
    EXPECT_ERROR(IndexError, "from 5 to 6 of 4", file.read(5, 6));
    EXPECT_ERROR(TypeError, "astype", file.write(0, all * 0.5));
    EXPECT_ERROR(ValueError, "no range of rows", file.write(0, all(0)));
  }
  for (const char* name : {"c.npy", "f.npy"})
    EXPECT_TRUE(same(items(cr::load(scratch / name)), ramp(24)));

  std::string swapped = read_bytes(scratch / "c.npy");
  swapped[swapped.find("<i2")] = '>';
  const cr::NpyFile big_endian(scratch.write("b.npy", swapped));
  big_endian.write(0, all(slice(1)));
  EXPECT_ITEMS(big_endian.read(0, 2)(slice(), 0, 1), 1, 7 * 256);
  swapped.pop_back();
  EXPECT_ERROR(FileError, "cut short", cr::NpyFile(scratch.write("b.npy", swapped)));
}

} // namespace
