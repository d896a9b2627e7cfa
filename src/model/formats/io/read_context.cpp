#include "model/formats/io/read_context.h"

#include "model/base/text.h"
#include "model/formats/io/limits.h"

namespace spanfire::formats {
namespace {

constexpr std::size_t kMaxMessages = 20;
constexpr std::uint64_t kMaxBadInARow = 10'000;

} // namespace

std::string ReadContext::placed(std::string_view message) const {
    return member_.empty() ? std::string(message)
                           : fmt::format("{}: {}", printable(member_), message);
}

void ReadContext::emit(std::string_view format, data::Batch batch) {
    const bool empty = batch.profiles.empty() && batch.spans.empty() && batch.logs.empty() &&
                       batch.metrics.empty();
    if (empty && batch.rejected > 0)
        malformed("{}", batch.warnings.front());
    checkpoint();
    batch.source.name = name();
    batch.source.format = format;
    if (const auto taken = sink_(std::move(batch)); !taken)
        throw Stopped(taken.error());
    ++batches_;
}

void ReadContext::warn(std::string_view message) {
    if (report_.warnings.size() < kMaxMessages)
        report_.warnings.push_back(placed(message));
}

void ReadContext::skip(const Error& error) {
    if (++skipped_ <= kMaxMessages)
        report_.errors.push_back({error.code, placed(error.message)});
}

void ReadContext::skipRecord(const Error& error) {
    skip(error);
    if (++badInARow_ >= kMaxBadInARow)
        malformed("gave up after {} bad records in a row", std::exchange(badInARow_, 0));
}

void ReadContext::part(std::string_view member, const std::function<void()>& read) {
    const auto outer = member_;
    member_ += fmt::format("{}{}", outer.empty() ? "" : "/", member);
    const auto batchesBefore = batches_;
    try {
        read();
    } catch (const Refusal& refusal) {
        checkpoint();
        if (refusal.kind == Refusal::Kind::Cut && batches_ > batchesBefore)
            warn(fmt::format("{}; the whole records before it were read", refusal.error.message));
        else if (refusal.error.code == Errc::Unsupported && !member.empty())
            warn(fmt::format("skipped: {}", refusal.error.message));
        else
            skip(refusal.error);
    } catch (const std::bad_alloc&) {
        skip(outOfMemory());
    }
    member_ = outer;
}

ByteSource ReadContext::counted(ByteSource file) {
    return [this, file = std::move(file)](std::span<char> into) {
        const auto count = file(into);
        fileBytes_ += count;
        return count;
    };
}

std::uint64_t ReadContext::unpackAllowance() const {
    const std::uint64_t limit = kInflateAllowanceBytes + kMaxInflateRatio * fileBytes_;
    return isOverLimit_ ? 0 : limit - std::min<std::uint64_t>(limit, unpackedBytes_);
}

void ReadContext::countUnpacked(std::uint64_t bytes) {
    if (bytes > unpackAllowance())
        isOverLimit_ = true;
    unpackedBytes_ += bytes;
    if (isBomb_ && isSuspiciousRatio(fileBytes_, unpackedBytes_) && !askedIsBomb_.exchange(true) &&
        isBomb_())
        isOverLimit_ = true;
    if (isOverLimit_)
        refuse(Errc::TooLarge,
               "it unpacks to more than the limit of {} MiB plus {} times its size; if that is "
               "right, unpack it first",
               kInflateAllowanceBytes / kMiB, kMaxInflateRatio);
}

ByteSource ReadContext::unpacked(ByteSource source) {
    return [this, source = std::move(source)](std::span<char> into) {
        const auto count = source(into);
        countUnpacked(count);
        return count;
    };
}

void ReadContext::checkpoint() const {
    if (options_.progress)
        options_.progress(fileBytes_);
    if (options_.stop.stop_requested())
        throw Stopped(cancelled().value());
}

Result<ReadReport> ReadContext::finish() {
    if (batches_ == 0 && !report_.errors.empty())
        return fail(report_.errors.front());
    if (batches_ == 0)
        return fail(Errc::Unsupported, "it holds no profiles, traces, logs or metrics{}",
                    report_.warnings.empty() ? "" : "; " + report_.warnings.back());
    if (skipped_ > kMaxMessages)
        report_.errors.push_back(
            {Errc::Malformed, fmt::format("{} more were left out", skipped_ - kMaxMessages)});
    return std::move(report_);
}

} // namespace spanfire::formats
