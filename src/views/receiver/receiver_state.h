#pragma once

#include "model/query/overview.h"
#include "model/reception/settings.h"
#include "model/reception/status.h"
#include "views/state/query_runner.h"

#include <QObject>

#include <optional>
#include <vector>

namespace spanfire::views {

/// What the receiver's views show. The application, which runs the receiver, keeps it current.
class ReceiverState : public QObject {
    Q_OBJECT
public:
    explicit ReceiverState(AppState& state);

    AppState& app() const { return state_; }

    /// The running receiver's settings, with the addresses it took; nothing while it is off.
    const std::optional<reception::Settings>& listening() const { return listening_; }
    void setListening(std::optional<reception::Settings> settings);

    /// Of the running receiver, or of the last one.
    const reception::Status& status() const { return status_; }
    void setStatus(reception::Status status);

    /// Covers all the open data, received or not.
    const std::vector<query::Coverage>& coverage() const { return coverage_; }

signals:
    void changed();

private:
    AppState& state_;
    std::optional<reception::Settings> listening_;
    reception::Status status_;
    std::vector<query::Coverage> coverage_;
    QueryRunner query_;
};

/// "Listening on 127.0.0.1:4317 (gRPC) and 127.0.0.1:4318 (HTTP)", and what is scraped; or "Not
/// listening".
QString listeningText(const ReceiverState& receiver);

/// "0.4/s", "12/s", "1.2k/s"; with a noun, "1.2k spans/s".
QString rateText(double perSecond, std::string_view noun = {});

/// The text as a sentence: capitalised, with a full stop.
QString sentence(std::string_view text);

} // namespace spanfire::views
