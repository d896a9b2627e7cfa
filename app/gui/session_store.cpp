#include "gui/session_store.h"

#include "core/sources.h"
#include "model/base/out_of_memory.h"
#include "views/widgets/labels.h"

#include <QDateTime>
#include <QDir>
#include <QFile>
#include <QStandardPaths>

#include <algorithm>

namespace spanfire::gui {
namespace {

using store::Workspace;

ingest::ImportReport failedImport(const Error& error) {
    return {.errors = {error}, .cancelled = error.code == Errc::Cancelled};
}

/// False for a source that failed before it gave anything.
bool gaveData(Workspace& workspace, const ingest::ImportReport& report, const std::string& name) {
    if (std::ranges::none_of(report.errors, [&](const Error& error) {
            return error.message.starts_with(name + ":");
        }))
        return true;
    const auto snapshot = workspace.snapshot();
    return snapshot && std::ranges::count((*snapshot)->sources, name, &data::Source::name) > 0;
}

/// Saving over the file that a copy was made from would drop what others have added to it since.
Result<void> checkUnchanged(const std::filesystem::path& path, std::int64_t commit) {
    const auto now = Workspace::open(path, store::Access::Read).and_then([](const auto& saved) {
        return saved->lastCommit();
    });
    if (now && *now != commit)
        return fail(Errc::Busy,
                    "{}: another program has added to it since it was opened, and saving over it "
                    "would lose that",
                    path.string());
    return {};
}

} // namespace

Result<std::filesystem::path> newWorkspacePath(std::string_view prefix) {
    const std::filesystem::path folder =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() +
        "/spanfire";
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        return fail(Errc::Io, "{}: {}", folder.string(), error.message());
    const auto stem = fmt::format(
        "{}-{}", prefix, QDateTime::currentDateTime().toString("yyyy-MM-dd-HHmmss").toStdString());
    auto path = folder / (stem + ".spanfire");
    for (int number = 2; std::filesystem::exists(path, error); ++number)
        path = folder / fmt::format("{}-{}.spanfire", stem, number);
    return path;
}

Result<views::DatasetPtr> latestDataset(Workspace& workspace, const views::DatasetPtr& known) {
    const auto snapshot = workspace.snapshot();
    SPANFIRE_TRY(snapshot);
    if (known && known->isOf(**snapshot))
        return nullptr;
    return catchOutOfMemory([&]() -> Result<views::DatasetPtr> {
        auto data = views::makeSharedFreedOffUiThread<const query::Dataset>(*snapshot);
        data->warm();
        return data;
    });
}

void SessionStore::use(std::shared_ptr<Workspace> workspace) {
    ingest_ = workspace->writable() ? std::make_shared<ingest::Ingest>(workspace) : nullptr;
    status_.workspace = std::move(workspace);
}

void SessionStore::close() {
    ingest_.reset();
    status_ = {.epoch = status_.epoch + (status_.workspace ? 1 : 0)};
}

Result<void> SessionStore::makeWritable(const ingest::ImportOptions& options) {
    if (ingest_)
        return {};
    if (!status_.workspace)
        return Workspace::temporary().map([this](auto empty) { use(std::move(empty)); });
    const auto copy = status_.workspace->temporaryCopy(options.stop);
    SPANFIRE_TRY(copy);
    return (*copy)->lastCommit().map([&](std::int64_t commit) {
        savedCommit_ = commit;
        use(*copy);
    });
}

ingest::ImportReport SessionStore::open(const std::vector<std::string>& sources,
                                        const ingest::ImportOptions& options) {
    if (core::readsInPlace(sources, options)) {
        const auto opened = Workspace::open(sources[0], store::Access::Read);
        if (!opened)
            return failedImport(opened.error());
        if (const auto readable = (*opened)->snapshot(); !readable)
            return failedImport(readable.error());
        close();
        use(*opened);
        status_.path = sources[0];
        status_.sources = sources;
        return {.files = 1};
    }
    const auto before = *this;
    if (status_.demo)
        close();
    const auto writable = makeWritable(options);
    auto report =
        writable ? core::importSources(*ingest_, sources, options) : failedImport(writable.error());
    const bool added = report.added != store::Counts{};
    if (report.files == 0 && !added) {
        *this = before;
    } else if (status_.workspace->path().empty()) {
        status_.unsaved = status_.unsaved || added;
        for (const auto& source : sources)
            if (auto name = core::shownName(source);
                std::ranges::count(status_.sources, name) == 0 &&
                gaveData(*status_.workspace, report, name))
                status_.sources.push_back(std::move(name));
    }
    return report;
}

ingest::ImportReport SessionStore::openDemo(const ingest::Demo& demo,
                                            const ingest::ImportOptions& options) {
    close();
    if (const auto writable = makeWritable(options); !writable)
        return failedImport(writable.error());
    std::vector<QByteArray> contents;
    std::vector<ingest::Input> inputs;
    const QDir folder(":/" + views::qs(demo.folder));
    for (const auto& entry : folder.entryInfoList(QDir::Files, QDir::Name)) {
        QFile file(entry.filePath());
        file.open(QIODevice::ReadOnly);
        const auto& bytes = contents.emplace_back(file.readAll());
        inputs.push_back(
            {entry.fileName().toStdString(), std::string_view(bytes.constData(), bytes.size())});
    }
    status_.demo = &demo;
    return ingest::importInputs(*ingest_, inputs, options);
}

Result<void> SessionStore::saveAs(const std::filesystem::path& path) {
    if (!status_.workspace)
        return fail(Errc::Usage, "nothing is open");
    const bool isTemporary = status_.workspace->path().empty();
    if (std::error_code ignored;
        isTemporary && std::filesystem::equivalent(status_.path, path, ignored))
        SPANFIRE_TRY(checkUnchanged(path, savedCommit_));
    const auto commit = status_.workspace->lastCommit();
    SPANFIRE_TRY(commit);
    SPANFIRE_TRY(status_.workspace->saveAs(path));
    if (isTemporary) {
        savedCommit_ = *commit;
        status_.path = path;
        status_.sources = {path};
        status_.unsaved = false;
        status_.demo = nullptr;
    }
    return {};
}

Result<std::shared_ptr<ingest::Ingest>> SessionStore::makeLasting() {
    if (status_.demo)
        close();
    auto path = status_.workspace ? status_.workspace->path() : std::filesystem::path();
    if (!path.empty() && ingest_)
        return ingest_;
    if (path.empty()) {
        const auto unused = newWorkspacePath("received");
        SPANFIRE_TRY(unused);
        path = *unused;
        if (status_.workspace)
            SPANFIRE_TRY(status_.workspace->saveAs(path));
    }
    const auto opened = Workspace::open(path, store::Access::Write);
    SPANFIRE_TRY(opened);
    use(*opened);
    status_.path = path;
    status_.sources = {path};
    status_.unsaved = false;
    return ingest_;
}

} // namespace spanfire::gui
