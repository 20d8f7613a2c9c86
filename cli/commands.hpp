// The subcommands of `claret`. Each reports failure by throwing.
#pragma once

namespace cli {

void list_devices();

} // namespace cli
