#include "views/receiver/receiver_settings_dialog.h"

#include "views/receiver/receiver_state.h"
#include "views/widgets/labels.h"

#include <QDialogButtonBox>
#include <QDir>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>

#include <ranges>

namespace spanfire::views {
namespace {

/// The model's messages name flags, and here each flag is a labelled field.
QString withLabels(std::string_view message) {
    auto text = qs(message);
    // Backwards, since --forward and --scrape are the start of later flags.
    for (const auto& option : std::views::reverse(reception::options()))
        text.replace(qs(option.flag), "“" + qs(option.label) + "”");
    return sentence(text.toStdString());
}

QFormLayout* addPage(QTabWidget& tabs, const QString& title) {
    auto* page = new QWidget;
    tabs.addTab(page, title);
    return new QFormLayout(page);
}

} // namespace

ReceiverSettingsDialog::ReceiverSettingsDialog(const reception::Settings& settings, Chosen chosen,
                                               QWidget* parent)
    : QDialog(parent), chosen_(std::move(chosen)), remarks_(plainLabel()) {
    setObjectName("receiverSettings");
    setWindowTitle("Receiver settings");
    setAttribute(Qt::WA_DeleteOnClose);
    auto* column = new QVBoxLayout(this);
    auto* tabs = new QTabWidget;
    column->addWidget(tabs);
    auto* receiving = addPage(*tabs, "Receiving");
    auto* scraping = addPage(*tabs, "Scraping");
    auto* forwarding = addPage(*tabs, "Forwarding");
    for (const auto& option : reception::options()) {
        auto* field = fields_.emplace_back(new QLineEdit);
        const auto usual = option.text({});
        field->setObjectName(qs(option.flag));
        field->setAccessibleName(qs(option.label));
        field->setPlaceholderText(qs(!usual.empty() ? usual
                                     : option.isForForwarding() && option.valueName != "URL"
                                         ? "default"
                                         : "off"));
        field->setToolTip(plainTooltip(sentence(option.help), qs(option.flag)));
        field->setMinimumWidth(fontMetrics().horizontalAdvance('0') * 44);
        connect(field, &QLineEdit::textChanged, this, [this] { showRemarks(false); });
        auto* form = option.isForForwarding() ? forwarding
                     : option.isForScraping() ? scraping
                                              : receiving;
        form->addRow(qs(option.label),
                     option.valueName == "FILE" ? withFileButton(field, qs(option.label)) : field);
    }
    column->addWidget(remarks_);

    using Box = QDialogButtonBox;
    auto* buttons = new Box(Box::Ok | Box::Cancel | Box::RestoreDefaults);
    buttons->button(Box::Ok)->setText("Listen");
    connect(buttons, &Box::accepted, this, &ReceiverSettingsDialog::accept);
    connect(buttons, &Box::rejected, this, &QDialog::reject);
    connect(buttons->button(Box::RestoreDefaults), &QPushButton::clicked, this,
            [this] { fill({}); });
    column->addWidget(buttons);
    fill(settings);
}

QWidget* ReceiverSettingsDialog::withFileButton(QLineEdit* field, const QString& title) {
    auto* row = new QWidget;
    auto* button = new QPushButton("Choose…");
    button->setAutoDefault(false);
    connect(button, &QPushButton::clicked, this, [this, field, title] {
        if (const auto path = QFileDialog::getOpenFileName(this, title, field->text());
            !path.isEmpty())
            field->setText(path);
    });
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->addWidget(field);
    layout->addWidget(button);
    return row;
}

void ReceiverSettingsDialog::fill(const reception::Settings& settings) {
    for (std::size_t at = 0; at < fields_.size(); ++at)
        fields_[at]->setText(qs(reception::options()[at].text(settings)));
}

Result<reception::Settings> ReceiverSettingsDialog::read() const {
    reception::Settings settings;
    for (std::size_t at = 0; at < fields_.size(); ++at) {
        const auto& option = reception::options()[at];
        auto text = fields_[at]->text().trimmed();
        if (text.isEmpty())
            continue;
        if (option.valueName == "FILE" && text.startsWith("~/")) // No shell does it here.
            text.replace(0, 1, QDir::homePath());
        if (const auto taken = option.apply(settings, text.toStdString()); !taken)
            return fail(within(option.label, taken.error()));
    }
    return reception::validate(settings).map([&] { return settings; });
}

void ReceiverSettingsDialog::showRemarks(bool withErrors) {
    const auto settings = read();
    QStringList remarks;
    if (settings)
        for (const auto& warning : reception::exposureWarnings(*settings))
            remarks << sentence(warning);
    else if (withErrors)
        remarks << withLabels(settings.error().message);
    setTone(remarks_, settings ? Tone::Warning : Tone::Error);
    remarks_->setText(remarks.join('\n'));
}

void ReceiverSettingsDialog::accept() {
    const auto settings = read();
    if (!settings)
        return showRemarks(true);
    chosen_(*settings);
    QDialog::accept();
}

} // namespace spanfire::views
