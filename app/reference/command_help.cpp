#include "reference/command_help.h"

namespace spanfire::reference {

bool OptionHelp::takesPath() const {
    return valueName == "FILE" || valueName == "PATH" || valueName == "DIR" ||
           valueName == "FOLDER" || valueName.starts_with("OUT");
}

} // namespace spanfire::reference
