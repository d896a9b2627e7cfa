#include "model/formats/io/archive.h"

#include "model/base/text.h"
#include "model/formats/io/refusal.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

namespace spanfire::formats {
namespace {

/// libarchive drops a name that the thread's locale cannot spell.
class Utf8Locale {
public:
    Utf8Locale() : previous_(uselocale(utf8())) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { uselocale(previous_); }

private:
    static locale_t utf8() {
        static auto* const locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t previous_;
};

class ArchiveReader {
public:
    explicit ArchiveReader(Input& input) : input_(input) {
        if (!archive_)
            throw std::bad_alloc();
        archive_read_support_format_tar(archive_.get());
        archive_read_support_format_zip_streamable(archive_.get());
        if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK)
            refuseArchive();
    }

    /// The name of the next file.
    std::optional<std::string> next() {
        const Utf8Locale locale;
        // A member that failed has said why already.
        while (!broken_) {
            archive_entry* entry = nullptr;
            const int status = archive_read_next_header(archive_.get(), &entry);
            if (status == ARCHIVE_EOF) {
                input_.checkSource();
                break;
            }
            if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
                refuseArchive();
            const char* name = archive_entry_pathname(entry);
            if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
                return name && *name ? validUtf8(name) : "(no name)";
        }
        return std::nullopt;
    }

    std::size_t read(std::span<char> into) {
        const auto count = archive_read_data(archive_.get(), into.data(), into.size());
        broken_ = count == ARCHIVE_FATAL;
        if (count < 0)
            refuseArchive();
        return static_cast<std::size_t>(count);
    }

private:
    /// No exception may pass through libarchive.
    static la_ssize_t supply(archive*, void* self, const void** bytes) {
        auto& reader = *static_cast<ArchiveReader*>(self);
        try {
            const auto block = reader.input_.peek(1);
            reader.input_.skip(block.size());
            reader.drained_ = block.empty();
            *bytes = block.data();
            return static_cast<la_ssize_t>(block.size());
        } catch (...) {
            reader.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    [[noreturn]] void refuseArchive() const {
        if (failure_)
            std::rethrow_exception(failure_);
        if (drained_)
            input_.checkSource();
        const char* cause = archive_error_string(archive_.get());
        malformed("the archive cannot be read{}: {}", drained_ ? ", and may be cut short" : "",
                  printable(trim(cause ? cause : "it is damaged")));
    }

    Input& input_;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(),
                                                                    archive_read_free};
    std::exception_ptr failure_;
    bool drained_ = false;
    bool broken_ = false;
};

} // namespace

bool isArchive(std::string_view head) {
    constexpr std::size_t kTarMagicAt = 257;
    const auto tarMagic = head.substr(std::min(kTarMagicAt, head.size()), 8);
    return head.starts_with("PK\x03\x04") || tarMagic.starts_with(std::string_view("ustar\0", 6)) ||
           tarMagic == std::string_view("ustar  \0", 8);
}

void forEachMember(Input& input, const std::function<void(std::string_view, ByteSource)>& visit) {
    ArchiveReader reader(input);
    while (const auto name = reader.next())
        // macOS adds a "._" file beside each real one.
        if (!baseName(*name).starts_with('.'))
            visit(std::string_view(*name).substr(name->starts_with("./") ? 2 : 0),
                  [&](std::span<char> into) { return reader.read(into); });
}

} // namespace spanfire::formats
