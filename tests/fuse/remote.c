/* A stand-in for a network file system: `remote MOUNT`, started in the folder that holds the data. It refuses
 * shared mappings. While that folder has a file "stall" every write waits, and with "fail" it is an error. */
#define FUSE_USE_VERSION 31
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fuse3/fuse.h>
#include <stdio.h>
#include <unistd.h>

static const char *inside(const char *path) {
    return path[1] ? path + 1 : ".";
}

static int outcome(long result) {
    return result < 0 ? -errno : (int)result;
}

static int get_attributes(const char *path, struct stat *status, struct fuse_file_info *file) {
    return outcome(file ? fstat((int)file->fh, status) : lstat(inside(path), status));
}

static int list(const char *path, void *buffer, fuse_fill_dir_t fill, off_t, struct fuse_file_info *,
                enum fuse_readdir_flags) {
    DIR *folder = opendir(inside(path));
    if (!folder)
        return -errno;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        fill(buffer, entry->d_name, nullptr, 0, 0); // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
    return outcome(closedir(folder));
}

static int create(const char *path, mode_t mode, struct fuse_file_info *file) {
    const int descriptor = open(inside(path), file->flags, mode);
    file->fh = (uint64_t)descriptor;
    file->direct_io = 1;
    return descriptor < 0 ? -errno : 0;
}

static int open_file(const char *path, struct fuse_file_info *file) {
    return create(path, 0, file);
}

static int read_file(const char *, char *bytes, size_t size, off_t offset, struct fuse_file_info *file) {
    return outcome(pread((int)file->fh, bytes, size, offset));
}

static int write_file(const char *, const char *bytes, size_t size, off_t offset, struct fuse_file_info *file) {
    while (access("stall", F_OK) == 0)
        usleep(10000);
    return access("fail", F_OK) == 0 ? -EIO : outcome(pwrite((int)file->fh, bytes, size, offset));
}

static int resize(const char *path, off_t size, struct fuse_file_info *file) {
    return outcome(file ? ftruncate((int)file->fh, size) : truncate(inside(path), size));
}

static int release(const char *, struct fuse_file_info *file) {
    return outcome(close((int)file->fh));
}

static int make_folder(const char *path, mode_t mode) {
    return outcome(mkdir(inside(path), mode));
}

static int remove_file(const char *path) {
    return outcome(unlink(inside(path)));
}

static int move(const char *from, const char *to, unsigned flags) {
    return outcome(renameat2(AT_FDCWD, inside(from), AT_FDCWD, inside(to), flags));
}

static int link_file(const char *from, const char *to) {
    return outcome(link(inside(from), inside(to)));
}

int main(int argc, char **argv) {
    static const struct fuse_operations operations = {.getattr = get_attributes,
                                                      .readdir = list,
                                                      .create = create,
                                                      .open = open_file,
                                                      .read = read_file,
                                                      .write = write_file,
                                                      .truncate = resize,
                                                      .release = release,
                                                      .mkdir = make_folder,
                                                      .unlink = remove_file,
                                                      .rename = move,
                                                      .link = link_file};
    struct fuse_args none = FUSE_ARGS_INIT(1, argv);
    struct fuse *system = argc == 2 ? fuse_new(&none, &operations, sizeof operations, nullptr) : nullptr;
    return !system || fuse_mount(system, argv[1]) != 0 || fuse_loop_mt(system, 0) != 0;
}
