// The window's own program, which `spanfire` starts with the arguments that it was given.
#include "cli/command.h"
#include "cli/window.h"

int main(int argc, char** argv) {
    spanfire::cli::addWindowCommands(spanfire::gui::launch);
    return spanfire::cli::runCommandLine(argc, argv);
}
