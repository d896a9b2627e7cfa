#include "core/sources.h"

namespace spanfire::core {

std::vector<ingest::Input> inputsNamed(const std::vector<std::string>& names) {
    std::vector<ingest::Input> inputs;
    inputs.reserve(names.size());
    for (const auto& name : names)
        inputs.push_back({name});
    return inputs;
}

Result<Loaded> loadSources(const std::vector<std::string>& names,
                           const ingest::ImportOptions& options) {
    using store::Workspace;
    const bool inPlace =
        names.size() == 1 && options.resource.empty() && Workspace::isWorkspace(names[0]);
    const auto workspace =
        inPlace ? Workspace::open(names[0], store::Access::Read) : Workspace::temporary();
    SPANFIRE_TRY(workspace);
    ingest::ImportReport report{.files = 1};
    if (!inPlace) {
        ingest::Ingest ingest(*workspace);
        report = ingest::importInputs(ingest, inputsNamed(names), options);
    }
    return (*workspace)->snapshot().map([&](auto snapshot) {
        return Loaded{std::move(snapshot), std::move(report)};
    });
}

} // namespace spanfire::core
