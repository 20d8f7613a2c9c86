// The logs here have the form that NVIDIA's compiler gives them.

#include "runtime/compiler.hpp"
#include "runtime/loop_guard.hpp"
#include "runtime/quirks.hpp"

#include <gtest/gtest.h>

namespace {

using namespace claret::runtime;

TEST(quirks, ALogFollowsLineDirectives) {
  const char* const source = "a\n#line 7 \"my f.cl\"\nb\n// #line 1\nc\n#line 2\nd";
  EXPECT_EQ(corrected_log("<kernel>:1:1: a\n<kernel>:3:1: b\nb\n<kernel>:5:2: c\n<kernel>:7:1: d",
                          source),
            "<kernel>:1:1: a\nmy f.cl:7:1: b\nb\nmy f.cl:9:2: c\nmy f.cl:2:1: d");
  EXPECT_EQ(corrected_log("other.h:3:1: e\n<kernel>: f", source), "other.h:3:1: e\n<kernel>: f");
  EXPECT_EQ(corrected_log(
                "(): Warning: Function f is a kernel, so overriding noinline attribute.\n", source),
            "");
}

TEST(quirks, OnlyKernelsWithoutParametersGetASpareOne) {
  EXPECT_EQ(with_spare_parameters("int g() {} kernel void f(int a) { g(); }"), std::nullopt);
  EXPECT_EQ(
      with_spare_parameters("kernel void f() { g(); } __kernel __attribute__((a())) void h(void);"),
      "kernel void f(int claret_spare) { g(); } "
      "__kernel __attribute__((a())) void h(int claret_spare);");
}

TEST(quirks, EachWayOutOfAKernelChecksItsLoops) {
  const std::string guarded =
      with_loop_guards("kernel void f(int a) { if (a) { return; } } int g() { return 1; }");
  EXPECT_EQ(guarded.substr(guarded.find('\n') + 1),
            "kernel void f(int a, global int* claret_alarm) { "
            "if (a) { return claret_last_loop(claret_alarm); } claret_last_loop(claret_alarm); } "
            "int g() { return 1; }");
}

TEST(quirks, AnIncludeIsFoundHoweverItIsSpelt) {
  for (const char* source : {"#include <a.h>", "# /* why */ include <a.h>", "#\\\ninclude <a.h>",
                             "%:include <a.h>", "#if __has_include(<a.h>)\n#endif"}) {
    EXPECT_TRUE(may_include(source, "")) << source;
  }
  EXPECT_FALSE(may_include("// #include <a.h>\nint included;", ""));
}

} // namespace
