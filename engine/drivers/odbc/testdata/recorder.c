// A driver that reaches no server. It writes the login that it is given to the file RECORD, and refuses it.
#include <stdio.h>

enum { SUCCESS = 0, FAILURE = -1, NO_DATA = 100, LOGIN_TIMEOUT = 103 };

static long timeout;

short SQLAllocHandle(short kind, void *parent, void **handle) { return *handle = &timeout, SUCCESS; }
short SQLFreeHandle(short kind, void *handle) { return SUCCESS; }
short SQLSetEnvAttr(void *environment, int attribute, void *value, int length) { return SUCCESS; }
short SQLGetDiagRec(short kind, void *handle, short number, char *state, int *code, char *message, short room, short *length) { return NO_DATA; }

short SQLSetConnectAttr(void *connection, int attribute, void *value, int length) {
  if (attribute == LOGIN_TIMEOUT) timeout = (long)value;
  return SUCCESS;
}

short SQLDriverConnect(void *connection, void *window, char *login, short length, char *out, short room, short *written, unsigned short completion) {
  FILE *record = fopen(RECORD, "w");
  fprintf(record, "timeout %ld: %s", timeout, login);
  fclose(record);
  return FAILURE;
}
