#include "views/compare/work_dialog.h"

#include "model/answers/scaling_parameters.h"
#include "views/widgets/labels.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace spanfire::views {

void askForWork(QWidget* parent, const analysis::Sides& sides,
                std::function<void(const analysis::Scaling&)> stated) {
    auto* dialog = new QDialog(parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Work on each side");
    auto* form = new QFormLayout(dialog);
    form->addRow(plainLabel("How many iterations, requests or records did each side handle? Enter "
                            "a number, or the path of a file with the output of go test -bench."));
    const auto addField = [&](const QString& name, const std::string& label, double units) {
        auto* field = new QLineEdit(units > 0 ? QString::number(units, 'g', 15) : QString());
        field->setObjectName(name);
        field->setAccessibleName(name + " side's work");
        form->addRow(plainLabel(name + ": " + oneLine(qs(label))), field);
        return field;
    };
    auto* base = addField("Base", sides.baseLabel, sides.scaling.base.units);
    auto* next = addField("New", sides.nextLabel, sides.scaling.next.units);
    auto* problem = plainLabel({}, Tone::Error);
    form->addRow(problem);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    form->addRow(buttons);

    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, [=, stated = std::move(stated)] {
        const auto first = answers::readWorkCount(base->text().trimmed().toStdString());
        const auto second = answers::readWorkCount(next->text().trimmed().toStdString());
        if (!first || !second)
            return problem->setText(first ? "New: " + qs(second.error().message)
                                          : "Base: " + qs(first.error().message));
        dialog->accept();
        stated({.base = *first, .next = *second});
    });
    dialog->open();
}

} // namespace spanfire::views
