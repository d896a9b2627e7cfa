#pragma once

#include "model/base/result.h"
#include "net/auth/file_watch.h"

#include <functional>
#include <memory>
#include <mutex>
#include <optional>

namespace spanfire::net {

/// A value that is read from files, and read again when they change. Any thread may call it.
template <class T>
class Reloading {
public:
    using Load = std::function<Result<T>()>;

    struct Current {
        std::shared_ptr<const T> value; ///< The last that could be read.
        std::optional<Error> failure;   ///< Why the files as they are now give none.
    };

    /// Fails if the first reading does.
    static Result<std::unique_ptr<Reloading>> create(std::vector<std::string> paths, Load load) {
        std::unique_ptr<Reloading> created(new Reloading(std::move(paths), std::move(load)));
        if (const auto& failure = created->current_.failure)
            return fail(*failure);
        return created;
    }

    Current current() {
        const std::scoped_lock lock(mutex_);
        // A failure may pass with no change to the files, as when descriptors had run out.
        if (files_.changed() || current_.failure)
            read();
        return current_;
    }

    /// As of the last call of `current`. It touches no file.
    std::optional<Error> failure() const {
        const std::scoped_lock lock(mutex_);
        return current_.failure;
    }

private:
    Reloading(std::vector<std::string> paths, Load load)
        : files_(std::move(paths)), load_(std::move(load)) {
        read();
    }

    void read() {
        if (auto loaded = load_())
            current_ = {std::make_shared<const T>(*std::move(loaded))};
        else
            current_.failure = loaded.error();
    }

    mutable std::mutex mutex_;
    FileWatch files_;
    Load load_;
    Current current_;
};

} // namespace spanfire::net
