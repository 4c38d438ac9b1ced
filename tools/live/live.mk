COMMAND_LIBS += -lncursesw -ltinfo
