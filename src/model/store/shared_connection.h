#pragma once

#include "model/base/result.h"
#include "model/store/connection.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

namespace spanfire::store {

/// A connection that several threads take turns at. Snapshots hold the one that they read their
/// samples through, so it may outlast its `Workspace`.
class SharedConnection {
public:
    using Work = std::function<Result<void>(Database&)>;

    /// `name` is for errors; it is empty for a temporary workspace.
    SharedConnection(std::unique_ptr<Connection> connection, std::filesystem::path name)
        : connection_(std::move(connection)), name_(std::move(name)) {}
    /// Connects to the resolved path for reading, whenever it is used and not connected.
    SharedConnection(std::filesystem::path path, std::filesystem::path name)
        : path_(std::move(path)), name_(std::move(name)) {}

    /// Gives `work` the file that has the workspace's name now, and names that in its error.
    Result<void> use(const Work& work);
    /// The same with the file that was read last, even if another has taken its place.
    Result<void> useSameFile(const Work& work);
    /// Within `use`: it rises whenever what was read before may be of another workspace.
    int generation() const { return pastGenerations_ + connection_->generation(); }

    /// For one that was given a path. It stays disconnected for as long as the lock is held.
    std::unique_lock<std::mutex> disconnect();

    /// For one that is connected and never disconnected. The connection needs the mutex.
    std::mutex& mutex() { return mutex_; }
    Connection& connection() { return *connection_; }

    Error named(const Error& error) const;

private:
    Result<void> use(Result<Database*> (Connection::*reach)(), const Work& work);

    std::mutex mutex_;
    std::unique_ptr<Connection> connection_;
    int pastGenerations_ = 0;
    std::filesystem::path path_;
    std::filesystem::path name_;
};

} // namespace spanfire::store
