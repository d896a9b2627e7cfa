#include "model/query/stored_overview.h"

#include "model/query/extents.h"
#include "model/store/columns.h"

namespace spanfire::query {
namespace {

struct TypeRecord {
    std::string name;
    std::string unit;
    Kind kind = Kind::Delta;
    std::int64_t total = 0;
    std::int64_t samples = 0;
    std::string overflow;

    SPANFIRE_FIELDS(TypeRecord, name, unit, kind, total, samples, overflow);
};

struct OverviewRecord {
    OverviewCounts counts;
    std::vector<TypeRecord> types;

    SPANFIRE_FIELDS(OverviewRecord, counts, types);
};

std::string encodeOverview(const Overview& overview) {
    OverviewRecord record{overview};
    for (const auto& [type, kind, total, samples, overflow] : overview.types)
        record.types.push_back(
            {type.name, type.unit, kind, total, samples, overflow ? overflow->message : ""});
    store::ByteWriter bytes;
    bytes.text(SPANFIRE_VERSION);
    store::writeColumns<OverviewRecord>(bytes, {&record, 1});
    return bytes.bytes();
}

} // namespace

Result<void> storeOverview(store::Workspace& workspace, const store::ReadControl& control) {
    return askOf(workspace, {.stacks = false, .labels = false}, control,
                 [&](const Dataset& data) -> Result<void> {
                     return workspace.storeOverview(data.snapshot().commit,
                                                    encodeOverview(overview(data)));
                 });
}

std::optional<Overview> storedOverview(const Dataset& data) {
    store::ByteReader bytes(data.snapshot().overview);
    if (bytes.text() != SPANFIRE_VERSION)
        return std::nullopt;
    auto records = store::readColumns<OverviewRecord>(bytes);
    if (!bytes.ok() || records.size() != 1)
        return std::nullopt;
    Overview stored{std::move(records.front().counts)};
    for (const auto& [name, unit, kind, total, samples, overflow] : records.front().types)
        stored.types.push_back(
            {{name, unit},
             std::clamp(kind, Kind::Delta, Kind::Snapshot),
             total,
             samples,
             overflow.empty() ? std::nullopt : std::optional(Error{Errc::TooLarge, overflow})});
    return stored;
}

} // namespace spanfire::query
