#include "net/backends/saved_connections.h"

#include "model/base/json_writer.h"
#include "model/base/staged_file.h"
#include "model/base/text.h"
#include "net/auth/secret_file.h"
#include "net/backends/json_reply.h"
#include "net/client/fetch.h"

#include <algorithm>

namespace spanfire::net {
namespace {

std::string_view keyOf(const ConnectionOption& option) {
    return option.flag.substr(2);
}

Connection connectionIn(std::string_view name, formats::Json settings) {
    Connection connection{.name = std::string(name)};
    const auto members = settings.members();
    for (auto member = members.begin(); member != members.end(); ++member) {
        const auto option = std::ranges::find(connectionOptions(), member.key(), keyOf);
        const auto applied = option == connectionOptions().end()
                                 ? fail(Errc::Usage, "there is no such setting")
                                 : option->apply(connection, (*member).text());
        if (!applied)
            formats::malformed("{}: {}: {}", printable(name), printable(member.key()),
                               applied.error().message);
    }
    return connection;
}

bool isSamePlace(const std::string& one, const std::string& other) {
    const auto a = parseUrl(one + "/");
    const auto b = parseUrl(other + "/");
    return a && b && a->secure == b->secure && lowerCase(a->host) == lowerCase(b->host) &&
           a->port == b->port && a->path == b->path;
}

} // namespace

Result<std::vector<Connection>> readConnections(const std::filesystem::path& file) {
    if (std::error_code ignored; !std::filesystem::exists(file, ignored))
        return {};
    const auto text = readSecretFile(file);
    SPANFIRE_TRY(text);
    return fromJson(*text,
                    [](formats::Json root) {
                        std::vector<Connection> connections;
                        const auto members = root.members();
                        for (auto member = members.begin(); member != members.end(); ++member)
                            connections.push_back(connectionIn(member.key(), *member));
                        return connections;
                    })
        .map_error([&](const Error& error) { return within(file.string(), error); });
}

Result<void> writeConnections(const std::filesystem::path& file,
                              std::span<const Connection> connections) {
    JsonWriter json;
    json.beginObject();
    for (const auto& connection : connections) {
        json.key(connection.name).beginObject();
        for (const auto& option : connectionOptions())
            if (const auto& value = connection.*option.member; !value.empty())
                json.field(keyOf(option), value);
        json.endObject();
    }
    std::error_code ignored; // Writing then fails, and says why.
    std::filesystem::create_directories(file.parent_path(), ignored);
    return writeFile(file, json.endObject().text() + '\n');
}

Result<Connection> connectionNamed(std::span<const Connection> saved, std::string_view name) {
    const auto found = std::ranges::find(saved, name, &Connection::name);
    if (found == saved.end())
        return fail(Errc::Usage, "there is no connection '{}'; `spanfire connect` lists them",
                    printable(name));
    return *found;
}

const Connection* connectionFor(std::span<const Connection> saved, BackendKind kind,
                                const std::string& url, std::string_view tenant) {
    const auto rank = [&](const Connection& each) {
        return each.tenant == tenant ? 0 : each.tenant.empty() ? 1 : 2;
    };
    const Connection* best = nullptr;
    for (const auto& each : saved)
        if (isSamePlace(each.urlOf(kind), url) && (!best || rank(each) < rank(*best)))
            best = &each;
    return best;
}

} // namespace spanfire::net
