#include <endian.h>
#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "platform/access.hpp"
#include "platform/posix/descriptors.hpp"
#include "platform/posix/inheritance.hpp"

namespace pixweld::platform {
namespace {

constexpr const char* posix_acl_name = "system.posix_acl_access";
constexpr const char* nfs_acl_name = "system.nfs4_acl";

/// Runs a call in the style of getxattr, which fills a buffer or returns the size that it needs. On failure,
/// returns nothing and leaves `errno` set.
template <class Query>
std::optional<std::string> query_bytes(const Query& query) {
    while (true) {
        const ssize_t needed = query(nullptr, 0);
        if (needed < 0) return std::nullopt;
        std::string bytes(static_cast<std::size_t>(needed), '\0');
        const ssize_t size = needed == 0 ? 0 : query(bytes.data(), bytes.size());
        if (size >= 0) return bytes.substr(0, static_cast<std::size_t>(size));
        if (errno != ERANGE) return std::nullopt;
    }
}

std::vector<std::string> attribute_names(const std::filesystem::path& path) {
    const auto list =
        query_bytes([&](char* bytes, std::size_t size) { return listxattr(path.c_str(), bytes, size); });
    // The file was being replaced.
    if (!list && errno == ENOENT && status_of(path)) return attribute_names(path);
    if (!list && errno != EOPNOTSUPP && errno != ENOSYS) fail("read the attributes of the older output");
    std::vector<std::string> names;
    for (std::size_t start = 0; list && start < list->size(); start += names.back().size() + 1)
        names.emplace_back(list->c_str() + start);
    return names;
}

std::optional<std::string> attribute_of(const std::filesystem::path& path, const char* name) {
    return query_bytes(
        [&](char* bytes, std::size_t size) { return getxattr(path.c_str(), name, bytes, size); });
}

bool set_attribute(int file, const char* name, const std::optional<std::string>& value) {
    return value && fsetxattr(file, name, value->data(), value->size(), 0) == 0;
}

void copy_attribute(const std::filesystem::path& model, int file, const std::string& name) {
    // Capabilities and signatures apply to the old content only. Linux also drops them when a file is
    // written.
    if (name.starts_with("system.") || name == "security.capability" || name == "security.ima" ||
        name == "security.evm")
        return;
    if (set_attribute(file, name.c_str(), attribute_of(model, name.c_str()))) return;
    // Some attributes belong to the system, and only it may set them.
    const bool is_refused = errno == EPERM || errno == EACCES || errno == EOPNOTSUPP || errno == EINVAL;
    if (errno != ENODATA && (!is_refused || name.starts_with("user.")))
        fail(fmt::format("keep the attribute {} of the older output", name));
}

// If the file's group cannot be kept, members of the old group become "others", and anybody may be in the new
// group. So both classes get only the rights that the old group and the others had in common.
mode_t mode_for_another_group(mode_t mode) {
    const mode_t common = mode & mode >> 3 & S_IRWXO;
    return (mode & S_IRWXU) | common << 3 | common;
}

std::string acl_for_another_group(std::string acl) {
    constexpr std::size_t header = sizeof(posix_acl_xattr_header);
    if (acl.size() <= header) return acl;
    std::vector<posix_acl_xattr_entry> entries((acl.size() - header) / sizeof(posix_acl_xattr_entry));
    const std::size_t bytes = std::span(entries).size_bytes();
    std::memcpy(entries.data(), &acl[header], bytes);
    std::uint16_t common = 0xffff;
    for (const posix_acl_xattr_entry& entry : entries) {
        const int tag = le16toh(entry.e_tag);
        if (tag != ACL_USER_OBJ && tag != ACL_USER) common &= entry.e_perm;
    }
    for (posix_acl_xattr_entry& entry : entries) {
        const int tag = le16toh(entry.e_tag);
        if (tag == ACL_GROUP_OBJ || tag == ACL_OTHER) entry.e_perm = common;
    }
    std::memcpy(&acl[header], entries.data(), bytes);
    return acl;
}

}  // namespace

bool is_write_protected(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return false;
    if ((status.st_mode & S_IWUSR) == 0) return true;
    return status.st_uid != geteuid() && faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 &&
           errno == EACCES;
}

bool inherit_from(const std::filesystem::path& model, int file, Inheritance inheritance) {
    struct stat older {};
    if (stat(model.c_str(), &older) != 0) return false;
    const std::vector<std::string> names = attribute_names(model);
    const auto has = [&](const char* name) { return std::ranges::find(names, name) != names.end(); };
    if (inheritance == Inheritance::access_and_attributes) {
        for (const std::string& name : names) copy_attribute(model, file, name);
    }

    // The group is set before its rights. The owner is set last, as only the owner may change the rights.
    struct stat own {};
    if (fstat(file, &own) != 0) fail("write the output");
    const bool keeps_group =
        own.st_gid == older.st_gid || fchown(file, static_cast<uid_t>(-1), older.st_gid) == 0;
    if (has(posix_acl_name)) {
        std::optional<std::string> acl = attribute_of(model, posix_acl_name);
        if (acl && !keeps_group) acl = acl_for_another_group(*acl);
        if (!set_attribute(file, posix_acl_name, acl)) fail("keep the ACL of the older output");
    } else if (!(keeps_group && has(nfs_acl_name) &&
                 set_attribute(file, nfs_acl_name, attribute_of(model, nfs_acl_name)))) {
        // Remove the entries inherited from the folder's default ACL, which setting the mode would activate.
        if (fremovexattr(file, posix_acl_name) != 0 && errno != ENODATA && errno != EOPNOTSUPP &&
            errno != ENOSYS && errno != EPERM)
            fail("keep the access rights of the older output");
        // Failure is ignored, as some file systems have no modes.
        fchmod(file, keeps_group ? older.st_mode & 0777 : mode_for_another_group(older.st_mode));
    }
    if (own.st_uid != older.st_uid) {
        // Failure is ignored, as only root may change a file's owner.
        [[maybe_unused]] const int ignored = fchown(file, older.st_uid, static_cast<gid_t>(-1));
    }
    return true;
}

}  // namespace pixweld::platform
