#pragma once

#include "model/formats/compression.h"
#include "model/formats/pyroscope/upload.h"
#include "model/ingest/ingest.h"
#include "model/reception/status.h"
#include "model/symbols/symbolize.h"
#include "net/auth/authenticator.h"
#include "net/otlp/reply.h"
#include "net/otlp/statistics.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace spanfire::net {

/// The limit on an HTTP request's head, and on a gRPC call's metadata.
inline constexpr std::size_t kMaxHeadBytes = std::size_t{64} << 10;

/// What a transport knows of a request before its body.
struct Envelope {
    reception::Sender sender;
    std::optional<reception::Signal> signal;
    formats::otlp::Encoding encoding = formats::otlp::Encoding::Protobuf;
    /// Used where the body's first bytes do not tell.
    formats::Compression compression = formats::Compression::None;
    /// Set if the body is one of Pyroscope's uploads instead of OTLP.
    std::optional<formats::pyroscope::Upload> upload;
    /// The body is a request to Pyroscope's push service instead of OTLP.
    bool isPush = false;
};

/// Takes requests from either transport into a workspace, and keeps count. No call waits, bar
/// `offer` and `close`, and any thread may make it.
class Intake {
public:
    /// Called exactly once, on any thread, perhaps before the call that took it returns.
    using Answer = std::function<void(Reply)>;

    Intake(ingest::Ingest& ingest, std::unique_ptr<Authenticator> authenticator,
           std::size_t maxRequestBytes, std::vector<std::string> symbolFolders = {});
    ~Intake();

    /// Checks the Authorization header. A transport reads the body only once this accepts.
    void admit(const Envelope& envelope, std::string_view authorization, Answer answer);

    /// Inflates, decodes and stores the body. It is accepted only after its commit.
    void submit(Envelope envelope, std::string body, Answer answer);

    /// Symbolizes a decoded batch, which may take a while, and stores it. `answer` is called after
    /// the commit, and only if this succeeds.
    Result<void> offer(const Envelope& envelope, std::size_t sentBytes, data::Batch batch,
                       Answer answer);

    symbols::Symbolizer& symbolizer() { return symbolizer_; }

    /// Counts a refusal, and returns it in a form that is fit to send.
    Reply refuse(const Envelope& envelope, Reply reply);
    Reply refuseAsTooLarge(const Envelope& envelope);

    /// Waits until all that was taken is answered. Whatever comes later is asked to try again.
    void close();

    /// For health checks: false while the workspace cannot be written.
    bool canStore() const { return !ingest_.workspace().writeFailure(); }
    std::size_t maxRequestBytes() const { return maxRequestBytes_; }
    reception::Status status() const { return statistics_.status(); }

private:
    struct Job {
        Envelope envelope;
        std::string body;
        Answer answer;
    };

    /// Wraps an answer so that `close` waits for it; nothing once closed. Needs the lock.
    std::optional<Answer> trackReply(Answer& answer);
    void work(const std::stop_token& stop);
    Result<void> store(Job& job);
    void count(reception::Exchange exchange, const store::Receipt& receipt);
    Result<data::Batch> decode(const Envelope& envelope, std::string body) const;

    ingest::Ingest& ingest_;
    std::size_t maxRequestBytes_;
    symbols::Symbolizer symbolizer_;
    Statistics statistics_;

    std::mutex mutex_;
    std::condition_variable_any queued_;
    std::condition_variable answered_;
    std::deque<Job> jobs_;
    std::size_t queuedBytes_ = 0;
    std::size_t pendingReplies_ = 0;
    bool closed_ = false;

    std::unique_ptr<Authenticator> authenticator_;
    std::vector<std::jthread> workers_;
};

} // namespace spanfire::net
