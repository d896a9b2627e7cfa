#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/refusal.h"
#include "model/formats/read.h"

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

namespace spanfire::formats {

/// The reading of one file: where its batches go, and what there is to report.
class ReadContext {
public:
    /// Thrown past every handler of bad input: the user cancelled, or the sink failed.
    struct Stopped : std::exception {
        explicit Stopped(Error why) : error(std::move(why)) {}
        Error error;
    };

    ReadContext(std::string_view name, const ReadOptions& options, const BatchSink& sink)
        : name_(name), options_(options), sink_(sink) {}

    const ReadOptions& options() const { return options_; }
    /// The file's name, followed by that of the archive member being read.
    std::string name() const { return member_.empty() ? name_ : name_ + "/" + member_; }

    /// None for bytes that came from elsewhere, such as a URL. "-" is standard input.
    const std::optional<std::filesystem::path>& localFile() const { return localFile_; }
    void setLocalFile(std::filesystem::path path) { localFile_ = std::move(path); }

    /// Hands on a batch. One whose records were all rejected is refused.
    void emit(std::string_view format, data::Batch batch);
    void warn(std::string_view message);
    /// Reports something that was left out.
    void skip(const Error& error);

    /// Reads one record of a stream. If it is bad, it is reported, the result is false and the
    /// stream goes on.
    template <class Read>
    bool record(std::string_view noun, std::uint64_t number, const Read& read) {
        try {
            at(noun, number, read);
            badInARow_ = 0;
            return true;
        } catch (const Refusal& refusal) {
            skipRecord(refusal.error);
            return false;
        }
    }

    /// Reads the file itself, or a member of an archive, and reports how that ended.
    void part(std::string_view member, const std::function<void()>& read);

    /// Wraps the file's source to count its bytes, for progress and for `unpacked`.
    ByteSource counted(ByteSource file);
    /// Wraps a decompressing source. Fails once all such sources together have given more than the
    /// file's size allows.
    ByteSource unpacked(ByteSource source);
    void countUnpacked(std::uint64_t bytes);
    bool isOverUnpackLimit() const { return isOverLimit_; }
    /// What the file may still unpack to.
    std::uint64_t unpackAllowance() const;
    /// `isBomb` is asked once, when the file has unpacked to suspiciously much, and perhaps on
    /// another thread. If it says yes, the file has used up its allowance.
    void onHighRatio(std::function<bool()> isBomb) { isBomb_ = std::move(isBomb); }

    /// Reports progress and notices a cancellation. Only for the reading thread.
    void checkpoint() const;

    Result<ReadReport> finish();

private:
    void skipRecord(const Error& error);
    std::string placed(std::string_view message) const;

    std::string name_;
    std::string member_;
    std::optional<std::filesystem::path> localFile_;
    const ReadOptions& options_;
    const BatchSink& sink_;
    ReadReport report_;
    std::function<bool()> isBomb_;
    std::atomic<bool> askedIsBomb_ = false;
    std::atomic<bool> isOverLimit_ = false;
    std::uint64_t batches_ = 0;
    std::uint64_t skipped_ = 0;
    std::uint64_t badInARow_ = 0;
    std::atomic<std::uint64_t> fileBytes_ = 0;
    std::atomic<std::uint64_t> unpackedBytes_ = 0;
};

} // namespace spanfire::formats
