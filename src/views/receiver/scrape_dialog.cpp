#include "views/receiver/scrape_dialog.h"

#include "views/widgets/labels.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include <algorithm>

namespace spanfire::views {
namespace {

const reception::Option& intervalOption() {
    return *std::ranges::find(reception::options(), "--scrape-interval", &reception::Option::flag);
}

} // namespace

ScrapeDialog::ScrapeDialog(reception::Settings settings, Chosen chosen, QWidget* parent)
    : QDialog(parent), settings_(std::move(settings)), chosen_(std::move(chosen)),
      address_(new QLineEdit("127.0.0.1:6060")), service_(new QLineEdit),
      interval_(new QLineEdit(qs(intervalOption().text(settings_)))),
      error_(plainLabel({}, Tone::Error)) {
    setObjectName("scrapeDialog");
    setWindowTitle("Scrape a Go server");
    setAttribute(Qt::WA_DeleteOnClose);
    address_->setObjectName("address");
    address_->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 48);
    address_->selectAll();
    service_->setObjectName("service");
    service_->setPlaceholderText("the name of its binary");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText("Scrape");
    connect(buttons, &QDialogButtonBox::accepted, this, &ScrapeDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* form = new QFormLayout(this);
    form->addRow(plainLabel("Reads the CPU, heap, goroutine, mutex and block profiles of a program "
                            "that serves net/http/pprof, until you stop listening.",
                            Tone::Muted));
    form->addRow("&Address", address_);
    form->addRow("S&ervice", service_);
    form->addRow("&Interval", interval_);
    form->addRow(error_);
    form->addRow(buttons);
}

Result<reception::Settings> ScrapeDialog::read() const {
    auto target = reception::parseScrapeTarget(address_->text().toStdString());
    if (!target)
        return fail(Errc::Usage, "Address: expected HOST:PORT or a URL, such as 127.0.0.1:6060");
    if (const auto service = service_->text().trimmed(); !service.isEmpty())
        target->service = service.toStdString();
    if (target->service.find_first_of(",:=?") != std::string::npos)
        return fail(Errc::Usage, "Service: the name may not contain any of , : = ?");
    auto settings = settings_;
    std::erase_if(settings.scrape, [&](const auto& other) { return other.url == target->url; });
    settings.scrape.push_back(*target);
    if (const auto set =
            intervalOption().apply(settings, interval_->text().trimmed().toStdString());
        !set)
        return fail(within("Interval", set.error()));
    return settings;
}

void ScrapeDialog::accept() {
    const auto settings = read();
    if (!settings)
        return error_->setText(qs(settings.error().message));
    chosen_(*settings);
    QDialog::accept();
}

} // namespace spanfire::views
