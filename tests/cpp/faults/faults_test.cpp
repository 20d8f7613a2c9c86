// Makes each allocation, build and enqueue of a call fail in turn: once, and then for good.

#include "shim.hpp"
#include "support.hpp"

#include <claret/ndimage.hpp>
#include <claret/opencl.hpp>
#include <claret/signal.hpp>
#include <claret/sparse.hpp>
#include <claret/special.hpp>

namespace {

constexpr std::int64_t length = 300;

Array evaluated(Array a) {
  cr::eval(a);
  return a;
}

/// What a call works on. `waiting` is pending, and reads `stock`.
struct Stage {
  explicit Stage(const cr::Queue& on) : queue(on) {}

  cr::Queue queue;
  Array stock = stored(scattered(length), cr::float32, -1, queue);
  /// The host does not know that these are in range.
  Array places = evaluated(stored(Items(length, 7), cr::float32, -1, queue).astype(cr::int32));
  Array waiting = stock * 2 + 1;
  Array result = stock;

  std::vector<Items> contents() const { return {items(stock), items(waiting), items(result)}; }
};

struct Scenario {
  const char* name;
  void (*call)(Stage&);
  /// Whether one queue serves all attempts, so that costly kernels are built only once.
  bool warm = false;
  const char* traits = "";
};

constexpr const char* source = R"(
  typedef float Real;
  kernel void add(global float* p, Real n) { p[get_global_id(0)] += n; })";

cr::Event add_one(const Stage& s, const Array& view, const cr::EnqueueOptions& options = {}) {
  return cr::Program(source, s.queue)
      .kernel("add")(cr::NDRange{.global = view.size()}, view, 1, options);
}

const Scenario scenarios[] = {
    {"NewQueue", [](Stage& s) { s.result = s.waiting.to(cr::Queue(s.queue.device())); }},
    {"DyingInput",
     [](Stage& s) {
       Array sum = s.waiting + cr::to_device(std::vector<float>(length, 3), s.queue);
       try {
         sum.finish();
       } catch (const cr::Error&) {
         s.result = sum - s.waiting - 3 + s.stock; // as it was, if the dying input is intact
         throw;
       }
     }},
    {"SplitReduction",
     [](Stage& s) {
       s.result = stored(items(cr::sum(s.waiting * s.stock(slice(), cr::newaxis))), cr::float32, -1,
                         s.queue);
     }},
    {"OverlappingWrite", [](Stage& s) { s.stock(slice(1, 40)) += s.stock(slice(39)); }},
    {"PendingWrites",
     [](Stage& s) {
       const Array grid = s.waiting.copy();
       grid(slice(1, {})) += grid(slice(-1));
       grid(0) = 1;
       s.result = evaluated(cr::concatenate({cr::roll(grid, 3), s.stock}));
     }},
    {"Loop",
     [](Stage& s) {
       Array state = s.waiting;
       for (int step = 0; step < 6; ++step) state = cr::roll(state, 1) - cr::max(state);
       s.result = evaluated(state);
     }},
    {"WeightedCount",
     [](Stage& s) {
       s.result = evaluated(cr::bincount(s.places % 8, {.weights = s.waiting, .minlength = 8}));
     }},
    {"SharedWrite",
     [](Stage& s) {
       const Array twin = s.stock.copy();
       s.stock(slice(5)) = 0;
     }},
    {"Upload",
     [](Stage& s) { s.stock(slice({}, {}, 10)).set(std::vector<float>(length / 10, 4)); }},
    {"MappedParts",
     [](Stage& s) {
       std::vector<float> host(length, 4);
       const auto shift = [&](const Array& part) { return part + s.waiting(slice(100)); };
       cr::map_parts(shift, host, host, {.rows = 100, .queue = s.queue});
       s.result = cr::to_device(host, s.queue);
     }},
    {"CheckedWrite", [](Stage& s) { s.stock.assign(cr::take(s.waiting, s.places)); }},
    {"Scatter", [](Stage& s) { cr::Ufunc("add").at(s.stock, {s.places}, s.waiting); }},
    {"ScanAndSort", [](Stage& s) { s.result = evaluated(cr::cumsum(cr::sort(s.waiting))); }},
    {"Transform", [](Stage& s) { s.result = evaluated(cr::real(cr::fft::rfft(s.waiting))); }},
    {"Mask", [](Stage& s) { s.result = evaluated(s.stock(s.waiting > 0)); }},
    {"Function",
     [](Stage& s) { s.stock(slice(9)) = cr::Function("T a", "T b", "-a")(s.waiting(slice(9))); }},
    {"Kernel", [](Stage& s) { add_one(s, s.stock(slice(256, {})), {{s.queue.marker()}}); }},
    {"PackedKernel", [](Stage& s) { add_one(s, s.stock(slice({}, {}, 3))); }},
    {"UncachedBuild",
     [](Stage& s) {
       cr::Program(std::string(source) + "\n#if 0\n#include <keeps_it_out_of_the_caches>\n#endif",
                   s.queue)
           .kernel("add")
           .task(s.stock, 1);
     }},
    {"Profiled",
     [](Stage& s) {
       const cr::Profile profile;
       s.stock(0) = 5;
     }},
    {"Compiled",
     [](Stage& s) {
       const auto step =
           cr::compile([&](const Array& a) { return cr::roll(a, 1) - cr::max(s.stock); });
       s.result = evaluated(step.repeat(2, s.waiting(slice(9))));
     }},
    {"CompiledWrite", [](Stage& s) { cr::compile([](Array a) { a += 1; })(s.stock); }},
    {"JointLaunch",
     [](Stage& s) {
       cr::compile([](Array a, const Array& b) {
         a += 1;
         return b(slice(9)) * 2;
       })(s.stock, s.places);
     },
     false, "schedule=gpu,batches=0"},
    {"SlicedWrite", [](Stage& s) { cr::compile([](Array a) { a += 1; })(s.stock); }, true,
     "schedule=gpu,max_work_group_size=16,max_launch_work=100"},
    {"Product",
     [](Stage& s) {
       const Array m = cr::broadcast_to(s.waiting(slice(40)), {40, 40});
       s.result = evaluated(cr::matmul(m, m));
     },
     true},
    {"TiledProduct",
     [](Stage& s) {
       const Array m = cr::broadcast_to(s.waiting(slice(40)), {40, 40});
       s.result = evaluated(cr::matmul(m, m) + 1);
     },
     true, "schedule=gpu"},
    {"Solve",
     [](Stage& s) {
       const Array m = cr::diag(cr::abs(s.waiting(slice(5))) + 1);
       s.result = evaluated(cr::linalg::solve(m, s.stock(slice(5))));
     },
     true},
    {"BlockedSvd",
     [](Stage& s) { s.result = evaluated(cr::linalg::svd(s.waiting(slice(66)).reshape(33, 2)).u); },
     true, "schedule=gpu,host_blas=0"},
    {"LeastSquares",
     [](Stage& s) {
       const Array m = s.waiting(slice(66)).reshape(2, 33);
       s.result = evaluated(cr::linalg::lstsq(m, s.stock(slice(2))).x);
     },
     true, "schedule=gpu,host_blas=0"},
    {"SparseProduct",
     [](Stage& s) {
       const auto a = cr::sparse::from_coordinates(s.waiting, s.places, s.places, {8, length});
       s.result = evaluated(cr::sparse::matmul(a, s.stock));
     },
     true},
    {"Regions", [](Stage& s) { s.result = evaluated(cr::ndimage::label(s.waiting > 3).labels); },
     true},
    {"Distances",
     [](Stage& s) {
       const Array image = cr::broadcast_to(s.waiting, {3, s.waiting.size()}) > 3;
       s.result = evaluated(cr::ndimage::distance_transform_edt(image).distances);
     },
     true},
    {"Special",
     [](Stage& s) {
       s.result = evaluated(cr::special::gammainc(2, cr::special::i1(cr::abs(s.waiting))));
     },
     true},
    {"Image",
     [](Stage& s) {
       s.result = evaluated(cr::Image(s.waiting(slice(60)).reshape(4, 5, 3)).to_array());
     }},
    {"Recurrence",
     [](Stage& s) {
       const Array a = cr::ones(2, cr::float32, s.queue);
       s.result = evaluated(cr::signal::lfilter(a, a, s.waiting).y);
     },
     true},
    {"AtomicScatter", [](Stage& s) { cr::Ufunc("add").at(s.stock, {s.places}, s.waiting); }, true,
     "schedule=gpu"},
    {"Selection", [](Stage& s) { s.result = evaluated(cr::median(cr::tile(s.waiting, 11))); },
     true},
    {"Correlation",
     [](Stage& s) {
       s.result = evaluated(cr::convolve(cr::tile(s.waiting, 60), s.stock(slice(9))));
     },
     true, "schedule=gpu"},
    {"Filter",
     [](Stage& s) { s.result = evaluated(cr::ndimage::correlate1d(s.waiting, s.stock(slice(9)))); },
     true},
    {"Gradient",
     [](Stage& s) {
       const auto step = cr::checkpoint([](const Array& u) { u(slice(1, {})) += u(slice(-1)); });
       const auto loss = [&](const Array& x) {
         const Array u = x * s.waiting;
         for (int k = 0; k < 3; ++k) step(u);
         return cr::sum(u * u);
       };
       s.result = evaluated(cr::grad(loss)(s.stock));
     },
     true},
    {"LoopWithACondition",
     [](Stage& s) {
       const auto step = cr::compile([](const Array& a) { return a + 1; });
       const auto is_high = [](const Array& a) { return cr::min(a) > 8; };
       s.result = evaluated(step.repeat_until(is_high, 99, cr::abs(s.stock)));
     },
     true},
    {"SmallSteps",
     [](Stage& s) {
       const Array a = s.stock.copy();
       for (int k = 1; k < 5; ++k) a(k) = a(k - 1).item<float>() + cr::sum(a(slice(k)));
       s.result = evaluated(a);
     }},
};

/// Checks all that is promised of one attempt, and returns the name of the call that failed.
std::string attempt(const Scenario& scenario, const cr::Queue& queue, int successes, bool lasting,
                    const std::vector<Items>& before, const std::vector<Items>& after) {
  Stage stage(queue);
  const long mappings = shim::mappings();
  shim::arm(successes, lasting);
  bool refused = false;
  try {
    scenario.call(stage);
  } catch (const cr::Error&) {
    refused = true;
  }
  std::string failed = shim::disarm();
  SCOPED_TRACE(failed + " after " + std::to_string(successes) + (lasting ? ", lasting" : ""));
  if (refused) {
    EXPECT_NE(failed, "");
    EXPECT_TRUE(stage.contents() == before);
    stage.result = stage.stock;
    scenario.call(stage);
  }
  EXPECT_TRUE(stage.contents() == after);
  EXPECT_EQ(shim::mappings(), mappings);
  return failed;
}

/// A queue with an empty pool and no kernels. A new context would take NVIDIA's driver far longer.
cr::Queue sibling_of(const cr::Queue& queue, const char* traits) {
  const cl::Context context(cr::opencl::context(queue), true);
  const cl::Device device(cr::opencl::handle(queue.device()), true);
  return cr::opencl::adopt(cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE),
                           {.traits = traits});
}

class faults : public testing::TestWithParam<Scenario> {};

TEST_P(faults, ChangeNothingAndLeakNothing) {
  const Scenario& scenario = GetParam();
  const cr::Queue first = queue_with(scenario.traits);
  const std::vector<Items> before = Stage(first).contents();
  const std::vector<Items> after = [&] {
    Stage stage(first);
    scenario.call(stage);
    return stage.contents();
  }();

  int failures = 0;
  for (const bool lasting : {false, true}) {
    for (int successes = 0; !HasFailure(); ++successes, ++failures) {
      const long references = shim::references();
      const std::string failed =
          attempt(scenario, scenario.warm ? first : sibling_of(first, scenario.traits), successes,
                  lasting, before, after);
      EXPECT_EQ(first.stats().bytes_in_use, 0U) << failed;
      EXPECT_EQ(scenario.warm ? 0 : shim::references() - references, 0) << failed;
      if (failed.empty()) break;
    }
  }
  EXPECT_GT(failures, 4);
}

INSTANTIATE_TEST_SUITE_P(, faults, testing::ValuesIn(scenarios),
                         [](const auto& test) { return std::string(test.param.name); });

/// Fails each call in turn that ends the launches which `hold` leaves held. Returns how many did.
template <class Hold, class IsRight>
int fail_each_release(const cr::Queue& queue, const Hold& hold, const IsRight& is_right) {
  for (int successes = 0;; ++successes) {
    hold();
    shim::arm(successes, true);
    try {
      queue.finish();
    } catch (const cr::Error& error) {
      EXPECT_NE(std::string(error.what()).find("CL_OUT_OF_"), std::string::npos);
    }
    const std::string failed = shim::disarm();
    EXPECT_TRUE(is_right()) << failed;
    if (failed.empty()) return successes;
  }
}

TEST(batches, ThatFailAreTriedAgain) {
  const cr::Queue queue = queue_with("");
  const auto step = cr::compile([](const Array& a) { a(slice(1, {})) += a(0); });
  const Array a = stored({1, 0, 0}, cr::float32, -1, queue);
  constexpr int run = 30;
  step.repeat(10 * run, a);
  double calls = 10 * run;
  const auto hold = [&] {
    queue.finish();
    step.repeat(run, a);
    calls += run;
  };
  // The upload of the list fails, and so does the launch.
  EXPECT_GE(fail_each_release(queue, hold, [&] { return same(items(a), {1, calls, calls}); }), 2);
}

TEST(passes, ThatFailAreTriedAgain) {
  const cr::Queue queue = queue_with("pass_tile=8");
  const auto step = cr::compile([](const Array& a) { a(slice()) = cr::roll(a, 1) + 1; });
  const Array a = stored(ramp(20), cr::float32, -1, queue);
  constexpr int run = 60; // three times round
  step.repeat(2 * run, a);
  double calls = 2 * run;
  const auto hold = [&] {
    queue.trim();
    step.repeat(run, a);
    calls += run;
  };
  EXPECT_GE(fail_each_release(queue, hold, [&] { return same(items(a), ramp(20, calls)); }), 2);
}

TEST(transfers, ThatFailHalfwayChangeNothing) {
  const std::vector<std::uint8_t> ones(70 << 20, 1);
  const std::vector<std::uint8_t> twos(ones.size(), 2);
  for (const char* traits : {"staged_transfers=1", "staged_transfers=1,memory_bytes=100000000"}) {
    for (int successes = 0;; ++successes) {
      Array a = cr::to_device(ones, queue_with(traits));
      std::vector<std::uint8_t> back(ones.size());
      bool written = false;
      shim::arm(successes, true);
      try {
        a.set(twos);
        written = true;
        a.get(back);
      } catch (const cr::Error&) {
        back.clear();
      }
      const std::string failed = shim::disarm();
      EXPECT_TRUE(back.empty() || back == twos) << failed;
      EXPECT_TRUE(a.get<std::uint8_t>() == (written ? twos : ones)) << failed;
      if (failed.empty()) break;
    }
  }
}

} // namespace
