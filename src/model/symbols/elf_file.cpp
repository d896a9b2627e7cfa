#include "model/symbols/elf_file.h"

#include "model/base/ids.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>

#include <fcntl.h>
#include <unistd.h>

namespace spanfire::symbols {

std::unique_ptr<ElfFile> ElfFile::open(const std::filesystem::path& path) {
    static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
    std::unique_ptr<ElfFile> file(new ElfFile);
    file->file_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (ready && file->file_ >= 0)
        file->elf_ = elf_begin(file->file_, ELF_C_READ_MMAP, nullptr);
    return elf_kind(file->elf_) == ELF_K_ELF ? std::move(file) : nullptr;
}

ElfFile::~ElfFile() {
    elf_end(elf_);
    if (file_ >= 0)
        close(file_);
}

std::string ElfFile::gnuBuildId() const {
    const void* bytes = nullptr;
    const auto size = dwelf_elf_gnu_build_id(elf_, &bytes);
    return size > 0 ? toHex({static_cast<const char*>(bytes), static_cast<std::size_t>(size)}) : "";
}

std::string ElfFile::headTailHash() const {
    constexpr std::size_t kEndBytes = 4096;
    std::size_t size = 0;
    const char* start = elf_rawfile(elf_, &size);
    const std::string_view bytes(start, size);
    const auto hashed = std::string(bytes.substr(0, kEndBytes))
                            .append(bytes.substr(size - std::min(size, kEndBytes)))
                            .append(toBytes(SpanId{size})); // Eight bytes, big-endian.
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(hashed.data()), hashed.size(), digest.data());
    return toHex({reinterpret_cast<const char*>(digest.data()), digest.size() / 2});
}

std::vector<ElfFile::Segment> ElfFile::codeSegments() const {
    std::vector<Segment> segments;
    GElf_Phdr header;
    for (int at = 0; gelf_getphdr(elf_, at, &header); ++at)
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0)
            segments.push_back({header.p_vaddr, header.p_offset,
                                header.p_filesz == header.p_memsz ? header.p_filesz : 0});
    return segments;
}

std::uint64_t ElfFile::baseAddress() const {
    GElf_Phdr header;
    for (int at = 0; gelf_getphdr(elf_, at, &header); ++at)
        if (header.p_type == PT_LOAD)
            return header.p_vaddr;
    return 0;
}

std::vector<ElfFile::Function> ElfFile::functions() const {
    std::vector<Function> found;
    for (auto* section = elf_nextscn(elf_, nullptr); section;
         section = elf_nextscn(elf_, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        auto* table = elf_getdata(section, nullptr);
        GElf_Sym symbol;
        for (int at = 0; gelf_getsym(table, at, &symbol); ++at) {
            const char* name = elf_strptr(elf_, header.sh_link, symbol.st_name);
            const auto type = GELF_ST_TYPE(symbol.st_info);
            if (name && symbol.st_size > 0 && (type == STT_FUNC || type == STT_GNU_IFUNC))
                found.push_back({symbol.st_value, symbol.st_size, name});
        }
    }
    return found;
}

} // namespace spanfire::symbols
