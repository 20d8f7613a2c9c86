// Makes a loop with a condition one entry of the log. Its step is rehearsed once and put on a tape
// of its own, which is replayed as often as the condition asks for.
#pragma once

#include <claret/array.hpp>

#include <functional>

namespace claret::transform {

/// Whether this thread's ops go straight to the log of a compiled function, with no derivative or
/// vmap in between. Only that log can hold a loop.
bool can_log_loop();

/// The tally of execute/lookahead.hpp, before any step and after one more.
Array first_tally(const Array& is_done);
Array next_tally(const Array& tally, const Array& is_done);

/// Unless `is_done`, repeats a step until it returns true, and at most `limit` times. The step must
/// keep its state in arrays that it writes, and is called just once, as a rehearsal.
///
/// It returns false, and has changed no array, if the step cannot be replayed or ends in an error.
/// The loop must then be run as plain code.
bool try_recorded_loop(const Array& is_done, const std::function<Array()>& step,
                       std::int64_t limit);

/// Reads a condition. A compiled function cannot, so it takes it to be false, and a replay in which
/// it is true gives way to the plain function. `event` is what a true one means, for a message.
bool is_unexpectedly_true(const Array& condition, const char* event);

} // namespace claret::transform
