#include "cli/command.h"

int main(int argc, char** argv) {
    return spanfire::cli::runCommandLine(argc, argv);
}
