if(SPANFIRE_WINDOW)
    spanfire_test(package_test . LABEL interop LINK spanfire_ingest)
    add_dependencies(package_test installer)
endif()
