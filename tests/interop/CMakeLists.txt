# Tests against real peers: a folder for each, with the label "interop".
file(GLOB peers CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${peers})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
