#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <set>

#include "core/fork_safety.hpp"
#include "pixweld/shutdown.hpp"
#include "platform/posix/descriptors.hpp"
#include "platform/posix/temporaries.hpp"
#include "platform/system.hpp"

namespace pixweld::platform {
namespace {

/// Guards a change to temporary names against `abandon_outputs`. That may run in a signal handler, which
/// cannot take a lock, so it blocks new changes with a flag and waits for those in progress.
class NameChange {
public:
    NameChange() {
        if (depth++ > 0) return;
        // Block signals, as a handler that ran on this thread would wait for itself.
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &blocked_before_);
        ++in_progress;
        if (!is_shutting_down) return;
        --in_progress;
        while (true) pause();
    }

    ~NameChange() {
        if (--depth > 0) return;
        --in_progress;
        pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr);
    }

    NameChange(const NameChange&) = delete;
    NameChange& operator=(const NameChange&) = delete;

    static void add(const std::string& name) {
        const std::lock_guard lock(mutex);
        if (names == nullptr) names = new std::set<std::string>;
        names->insert(name);
    }

    static void forget(const std::string& name) {
        const std::lock_guard lock(mutex);
        names->erase(name);
    }

    static void remove_all() {
        is_shutting_down = true;
        while (in_progress > 0) poll(nullptr, 0, 1);
        if (names == nullptr) return;
        for (const std::string& name : *names) unlink(name.c_str());
    }

    /// Runs in a forked child, which must neither wait for its parent's changes nor remove its parent's
    /// files.
    static void reset_in_child() {
        in_progress = depth > 0 ? 1 : 0;
        if (names != nullptr) names->clear();
    }

private:
    static inline thread_local int depth = 0;  ///< Nested changes count as one.
    static inline std::atomic<int> in_progress = 0;
    static inline std::atomic<bool> is_shutting_down = false;
    static inline ForkSafeMutex mutex;
    /// Never destroyed, as a signal may arrive while the process is exiting.
    static inline std::set<std::string>* names = nullptr;

    sigset_t blocked_before_{};
};

[[maybe_unused]] const bool resets_in_children = (on_fork(NameChange::reset_in_child), true);

}  // namespace

std::filesystem::path create_temporary(const std::filesystem::path& path,
                                       const std::function<bool(const char*)>& create) {
    static std::atomic<unsigned> counter = 0;
    const NameChange change;
    while (true) {
        // The leading dot hides the file from a later batch over this folder.
        std::filesystem::path name = path.parent_path() / fmt::format(".pixweld-{}-{}", getpid(), counter++);
        if (create(name.c_str())) {
            NameChange::add(name);
            return name;
        }
        if (errno != EEXIST) fail("create the output");
    }
}

void rename_temporary(const std::filesystem::path& temporary, const std::filesystem::path& path) {
    const NameChange change;
    if (std::rename(temporary.c_str(), path.c_str()) != 0) fail("put the output in place");
    NameChange::forget(temporary.native());
}

void remove_temporary(const std::filesystem::path& temporary) {
    const NameChange change;
    unlink(temporary.c_str());
    NameChange::forget(temporary.native());
}

void without_interruption(const std::function<void()>& changes) {
    const NameChange change;
    changes();
}

}  // namespace pixweld::platform

void pixweld::abandon_outputs() noexcept { platform::NameChange::remove_all(); }
