# cmake -DROOT=folder -DFILES=a;b -DOUTPUT=file.cpp -P EmbedFiles.cmake
# Defines core::shippedFiles() with these text files, named by their paths below ROOT.
set(entries "")
foreach(name ${FILES})
    file(READ ${ROOT}/${name} text)
    string(APPEND entries "    {\"${name}\", R\"shipped(${text})shipped\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/run/shipped_files.h\"

std::span<const spanfire::core::ShippedFile> spanfire::core::shippedFiles() {
    static constexpr ShippedFile kFiles[] = {
${entries}    };
    return kFiles;
}
")
