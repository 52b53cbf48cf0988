# CPack runs this on the tree that it is about to pack, whose folders have the umask of whoever runs it.
execute_process(COMMAND chmod -R go+rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
