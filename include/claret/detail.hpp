// The hidden state behind the public handles. Nothing here is part of the API.
#pragma once

namespace claret::detail {

struct Access;
struct ArrayState;
struct DeviceState;
struct EventState;
struct ImageState;
struct KernelState;
struct NpzState;
struct ProfileState;
struct ProgramState;
struct RandomStream;
struct SnippetState;
class Engine;
class RecorderState;
class RecordingCache;

} // namespace claret::detail
