// The submodules behind claret.fft and claret.scipy.fft.

#include "bindings.hpp"

namespace bindings {
namespace {

namespace fft = cr::fft;
using NormName = std::optional<std::string>;

fft::Norm to_norm(const NormName& name) {
  return choose<fft::Norm>("fft: norm", name.value_or("backward"),
                           {"backward", "ortho", "forward"});
}

template <Array (*transform)(const Array&, const fft::Options&)>
void def_one(nb::module_& module, const char* name, const char* doc) {
  def(
      module, name,
      [](const Array& a, cr::OptionalInt n, cr::Int axis, const NormName& norm, Out out) {
        return deliver("fft", transform(a, {n, axis, to_norm(norm)}), out);
      },
      "a"_a, optional("n"), "axis"_a = -1, optional("norm"), optional("out"), doc);
}

/// The two functions differ only in their default axes.
template <Array (*transform)(const Array&, const fft::OptionsN&)>
void def_several(nb::module_& module, const char* name_n, const char* name_2, const char* doc) {
  const auto call = [](const Array& a, const std::optional<cr::Shape>& s, const cr::Axes& axes,
                       const NormName& norm, Out out) {
    return deliver("fftn", transform(a, {s, axes, to_norm(norm)}), out);
  };
  def(module, name_n, call, "a"_a, optional("s"), optional("axes"), optional("norm"),
      optional("out"), doc);
  def(module, name_2, call, "a"_a, optional("s"), "axes"_a = nb::make_tuple(-2, -1),
      optional("norm"), optional("out"), doc);
}

template <Array (*frequencies)(cr::Int, const fft::FrequencyOptions&)>
void def_frequencies(nb::module_& module, const char* name, const char* doc) {
  def(
      module, name,
      [](cr::Int n, double d, MaybeDType dtype, const Placement& device) {
        return frequencies(n, {d, dtype, device.queue});
      },
      "n"_a, "d"_a = 1.0, nb::kw_only(), optional("dtype"), optional("device"), doc);
}

template <auto along_one, auto along_several>
void def_waves(nb::module_& m, const char* name, const char* name_n) {
  def(
      m, name,
      [](const Array& x, cr::Int type, cr::OptionalInt n, cr::Int axis, const NormName& norm,
         std::optional<bool> orthogonalize) {
        return along_one(x, {type.value, orthogonalize}, {n, axis, to_norm(norm)});
      },
      "x"_a, "type"_a, "n"_a.none(), "axis"_a, "norm"_a.none(), "orthogonalize"_a.none());
  def(
      m, name_n,
      [](const Array& x, cr::Int type, const std::optional<cr::Shape>& s, const cr::Axes& axes,
         const NormName& norm, std::optional<bool> orthogonalize) {
        return along_several(x, {type.value, orthogonalize}, {s, axes, to_norm(norm)});
      },
      "x"_a, "type"_a, "s"_a.none(), "axes"_a.none(), "norm"_a.none(), "orthogonalize"_a.none());
}

/// What SciPy has beyond NumPy.
void bind_more_transforms(nb::module_ m) {
  def_several<fft::hfftn>(m, "hfftn", "hfft2",
                          "Returns the real spectrum of a Hermitian signal along several axes.");
  def_several<fft::ihfftn>(m, "ihfftn", "ihfft2",
                           "Returns the first half of the Hermitian signal that has a real "
                           "spectrum along several axes.");
  def_waves<fft::dct, fft::dctn>(m, "dct", "dctn");
  def_waves<fft::idct, fft::idctn>(m, "idct", "idctn");
  def_waves<fft::dst, fft::dstn>(m, "dst", "dstn");
  def_waves<fft::idst, fft::idstn>(m, "idst", "idstn");
  def(m, "next_fast_len", fft::next_fast_len, "target"_a, "real"_a = false,
      "Returns the least length from `target` up that is quick to transform.");
  def(m, "prev_fast_len", fft::prev_fast_len, "target"_a, "real"_a = false,
      "Returns the greatest length up to `target` that is quick to transform.");
}

} // namespace

void bind_fft(nb::module_& module) {
  bind_more_transforms(module.def_submodule("scipy_fft"));
  nb::module_ m = module.def_submodule("fft");
  def_one<fft::fft>(
      m, "fft", "Returns the discrete Fourier transform along an axis, cut or padded to n points.");
  def_one<fft::ifft>(m, "ifft", "Returns the inverse discrete Fourier transform along an axis.");
  def_one<fft::rfft>(
      m, "rfft",
      "Returns the transform of a real signal, as its n // 2 + 1 frequencies from 0 up.");
  def_one<fft::irfft>(
      m, "irfft", "Inverts rfft. By default the real signal that it returns has an even length.");
  def_one<fft::hfft>(m, "hfft",
                     "Returns the real spectrum of a Hermitian signal, given its first half.");
  def_one<fft::ihfft>(m, "ihfft",
                      "Inverts hfft, and returns the first half of a Hermitian signal.");
  def_several<fft::fftn>(m, "fftn", "fft2",
                         "Returns the discrete Fourier transform along several axes.");
  def_several<fft::ifftn>(m, "ifftn", "ifft2", "Returns the inverse transform along several axes.");
  def_several<fft::rfftn>(m, "rfftn", "rfft2",
                          "Transforms a real array along several axes. The last of those keeps n "
                          "// 2 + 1 frequencies.");
  def_several<fft::irfftn>(m, "irfftn", "irfft2",
                           "Inverts the transform of a real array along several axes.");
  def_frequencies<fft::fftfreq>(
      m, "fftfreq", "Returns the frequency of each item of fft's result, for samples d apart.");
  def_frequencies<fft::rfftfreq>(m, "rfftfreq",
                                 "Returns the frequency of each item of rfft's result.");
  def(m, "fftshift", fft::fftshift, "x"_a, optional("axes"), "Moves frequency 0 to the middle.");
  def(m, "ifftshift", fft::ifftshift, "x"_a, optional("axes"),
      "Inverts fftshift, so that frequency 0 comes first again.");
}

} // namespace bindings
