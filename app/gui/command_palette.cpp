#include "gui/command_palette.h"

#include "gui/menus.h"
#include "views/widgets/theme.h"

#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>

#include <algorithm>

namespace spanfire::gui {
namespace {

QString keysOf(const QAction& action) {
    QStringList keys;
    for (const auto& key : action.shortcuts())
        keys.append(key.toString(QKeySequence::NativeText));
    return keys.join("  ");
}

QTreeWidget* makeCommandList() {
    auto* list = new QTreeWidget;
    list->setColumnCount(2);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    list->setIndentation(0);
    list->setFocusPolicy(Qt::NoFocus);
    list->header()->setStretchLastSection(false);
    list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    return list;
}

QTreeWidgetItem* addCommandLine(QTreeWidget& list, const QString& text, const QString& keys) {
    auto* item = new QTreeWidgetItem(&list, {text, keys});
    item->setSizeHint(0, {0, list.fontMetrics().height() * 3 / 2});
    item->setTextAlignment(1, Qt::Alignment(Qt::AlignRight | Qt::AlignVCenter));
    item->setForeground(1, views::theme().muted);
    return item;
}

class CommandPalette : public QFrame {
public:
    CommandPalette(QWidget& window, const views::Actions& actions)
        : QFrame(&window, Qt::Popup), input_(new QLineEdit), list_(makeCommandList()) {
        setObjectName("palette");
        setAttribute(Qt::WA_DeleteOnClose);
        setProperty("look", "banner");
        input_->setPlaceholderText("Type a command");
        for (const auto* entry : entriesByMenu(actions))
            if (entry->action->isEnabled() && entry->action->isVisible()) {
                const auto menu = QString(entry->spec.menu).replace("/", ": ");
                addCommandLine(*list_, menu + ": " + entry->action->text().replace("&&", "&"),
                               keysOf(*entry->action));
                actions_.push_back(entry->action);
            }
        auto* column = new QVBoxLayout(this);
        column->addWidget(input_);
        column->addWidget(list_);
        connect(input_, &QLineEdit::textChanged, this, &CommandPalette::narrow);
        connect(input_, &QLineEdit::returnPressed, this, [this] { run(list_->currentItem()); });
        connect(list_, &QTreeWidget::itemClicked, this, &CommandPalette::run);
        resize(QSize(36, 24) * fontMetrics().height());
        move(window.mapToGlobal(QPoint((window.width() - width()) / 2, window.height() / 10)));
        narrow({});
        show();
        input_->setFocus();
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        auto* current = list_->currentItem();
        if (!current || (event->key() != Qt::Key_Down && event->key() != Qt::Key_Up))
            return QFrame::keyPressEvent(event);
        if (auto* next = event->key() == Qt::Key_Down ? list_->itemBelow(current)
                                                      : list_->itemAbove(current))
            list_->setCurrentItem(next);
    }

private:
    void narrow(const QString& text) {
        QTreeWidgetItem* first = nullptr;
        for (int at = list_->topLevelItemCount(); at-- > 0;) {
            auto* item = list_->topLevelItem(at);
            item->setHidden(!std::ranges::all_of(text.split(' '), [&](const QString& word) {
                return item->text(0).contains(word, Qt::CaseInsensitive);
            }));
            first = item->isHidden() ? first : item;
        }
        list_->setCurrentItem(first);
    }

    void run(QTreeWidgetItem* item) {
        if (!item)
            return;
        auto* action = actions_[list_->indexOfTopLevelItem(item)];
        close();
        action->trigger();
    }

    QLineEdit* input_;
    QTreeWidget* list_;
    std::vector<QAction*> actions_;
};

} // namespace

void showCommandPalette(QWidget& window, const views::Actions& actions) {
    new CommandPalette(window, actions);
}

void showKeyList(QWidget& window, const views::Actions& actions) {
    struct KeyLine {
        QString group, text, keys;
    };
    std::vector<KeyLine> lines{{"Mouse", "Select", "Click"},
                               {"Mouse", "Zoom to it", "Double-click"},
                               {"Mouse", "Zoom at the pointer", "Ctrl+wheel, pinch"},
                               {"Mouse", "Pan", "Drag, Shift+wheel"},
                               {"Mouse", "Filter by an attribute", "Click"},
                               {"Mouse", "Exclude an attribute", "Alt+click"},
                               {"In a graph", "Parent, child, neighbour", "Arrows"}};
    for (const auto* entry : entriesByMenu(actions))
        if (!entry->spec.keys.isEmpty())
            lines.push_back(
                {entry->spec.menu.section('/', 0, 0), entry->spec.text, keysOf(*entry->action)});

    auto* dialog = new QDialog(&window);
    dialog->setObjectName("keys");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Keys and mouse");
    auto* columns = new QHBoxLayout(dialog);
    constexpr std::size_t kColumns = 3;
    const auto perColumn = (lines.size() + kColumns - 1) / kColumns;
    QTreeWidget* list = nullptr;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        if (at % perColumn == 0) {
            columns->addWidget(list = makeCommandList());
            list->setSelectionMode(QAbstractItemView::NoSelection);
        }
        if (at % perColumn == 0 || lines[at].group != lines[at - 1].group)
            addCommandLine(*list, lines[at].group, {})->setFont(0, views::boldFont(list->font()));
        addCommandLine(*list, lines[at].text, lines[at].keys)->setToolTip(0, lines[at].text);
    }
    dialog->resize((QSize(74, 42) * window.fontMetrics().height()).boundedTo(window.size()));
    dialog->show();
}

} // namespace spanfire::gui
