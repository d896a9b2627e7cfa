#include "model/store/provenance.h"

#include "model/store/schema.h"

namespace spanfire::store {

std::int64_t sourceIdOf(Database& database, const data::Source& source) {
    const Database::Parameters columns{source.name, source.format, source.revision};
    const auto id = database.integer(
        "SELECT id FROM source WHERE name = ? AND format = ? AND revision = ?", columns);
    return id != 0 ? id
                   : database.integer("INSERT INTO source VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                                      {source.name, source.format, source.revision,
                                       std::int64_t{kFormatVersion}});
}

bool isFromEarlierFormat(Database& database, std::int64_t source) {
    return database.integer("SELECT first_format FROM source WHERE id = ?", {source}) <
           kFormatVersion;
}

std::int64_t profileWithKey(Database& database, Key key) {
    return database.integer("SELECT id FROM profile WHERE key = ?",
                            {static_cast<std::int64_t>(key)});
}

std::int64_t deliveryOf(Database& database, std::int64_t profile, std::int64_t source) {
    return database.integer("SELECT id FROM profile_source WHERE profile = ? AND source = ?",
                            {profile, source});
}

void addDelivery(Database& database, std::int64_t profile, std::int64_t source,
                 std::int64_t original) {
    database.run("INSERT INTO profile_source VALUES (NULL, ?, ?, nullif(?, 0))",
                 {profile, source, original});
}

} // namespace spanfire::store
