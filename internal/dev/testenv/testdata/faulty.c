// A driver that is psqlODBC in all but the misbehaviours chosen with -D. It is linked to psqlODBC,
// where unixODBC finds every function that is not here.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define REAL(name) ((typeof(&name))dlsym(dlopen(REAL_DRIVER, RTLD_LAZY), #name))

enum { ROW_FAILED = 5, ROW_STATUSES = 20, ARRAY_SIZE = 22 };
enum { SUCCESS = 0, WITH_INFO = 1, FAILURE = -1, NO_DATA = 100, NO_TOTAL = -4, TERMINATED = -3 };
enum { CHAR = 1, NUMERIC = 2, DOUBLE = 8, VARCHAR = 12, TIMESTAMP = 93, SIGNED_BIGINT = -25 };

static void *failed;
static const char *failure;
static int failure_code;

static short fail(void *statement, const char *message, int code) {
  failed = statement, failure = message, failure_code = code;
  return FAILURE;
}

short SQLGetDiagRec(short kind, void *handle, short number, char *state, int *code, char *message, short room, short *length) {
  if (handle != failed) return REAL(SQLGetDiagRec)(kind, handle, number, state, code, message, room, length);
  if (number > 1) return NO_DATA;
  strcpy(state, "HY000");
  *code = failure_code, *length = snprintf(message, room, "%s", failure);
  return SUCCESS;
}

short SQLFreeHandle(short kind, void *handle) {
  if (handle == failed) failed = 0;
  return REAL(SQLFreeHandle)(kind, handle);
}

short SQLGetInfo(void *connection, unsigned short fact, char *text, short room, short *length) {
#ifdef NO_TRANSACTIONS
  if (fact == 46) return *(unsigned short *)text = 0, SUCCESS;
#endif
  if (fact != 17) return REAL(SQLGetInfo)(connection, fact, text, room, length);
  *length = snprintf(text, room, PRODUCT);
  return SUCCESS;
}

short SQLExecDirect(void *statement, char *sql, int length) {
#ifdef REFUSE_ESCAPES
  if (strstr(sql, "{ts")) return fail(statement, "escapes are not supported", 0);
#endif
  if (strstr(sql, "ALTER SESSION") == sql) sql = "SET DateStyle = ISO", length = TERMINATED;
  if (!strcmp(sql, "SELECT SHOW_SERVER_STATUS()")) sql = "SELECT * FROM show_server_status()", length = TERMINATED;
#ifdef NO_TRANSACTIONS
  if (strstr(sql, "BEGIN") == sql) return fail(statement, "there are no transactions", 0);
#endif
#ifdef NO_SUBQUERY_IN_DELETE
  if (strstr(sql, "DELETE") == sql && strstr(sql, "SELECT")) return fail(statement, "a DELETE cannot have a subquery", 0);
#endif
#ifdef NO_MERGE
  if (strstr(sql, "MERGE") == sql) return fail(statement, "there is no MERGE", 0);
#endif
  return REAL(SQLExecDirect)(statement, sql, length);
}

short SQLDescribeCol(void *statement, unsigned short column, char *name, short room, short *length, short *type, unsigned long *size, short *digits, short *nullable) {
  short outcome = REAL(SQLDescribeCol)(statement, column, name, room, length, type, size, digits, nullable);
#ifdef NUMBER_AS_DOUBLE
  if (*type == NUMERIC) *type = DOUBLE, *size = 15, *digits = 0;
#endif
#ifdef NO_FRACTION_DESCRIBED
  if (*type == TIMESTAMP) *size = 19, *digits = 0;
#endif
#ifdef UNDERSTATE_LENGTH
  if (*type == VARCHAR) *size = 2;
#endif
  return outcome;
}

#ifdef NUMBER_AS_DOUBLE
short SQLColAttribute(void *statement, unsigned short column, unsigned short field, char *text, short room, short *length, long *number) {
  short outcome = REAL(SQLColAttribute)(statement, column, field, text, room, length, number);
#ifdef NUMBER_MISNAMED
  const char *name = "DOUBLE PRECISION";
#else
  const char *name = "NUMBER";
#endif
  if (text && field == 14 && !strcmp(text, "numeric")) *length = snprintf(text, room, "%s", name);
  return outcome;
}
#endif

#ifdef REFUSE_RARE_TYPES
short SQLColAttribute(void *statement, unsigned short column, unsigned short field, char *text, short room, short *length, long *number);

short SQLNumResultCols(void *statement, short *count) {
  short outcome = REAL(SQLNumResultCols)(statement, count), length;
  for (int column = 1; outcome == SUCCESS && column <= *count; column++) {
    char name[64] = "";
    long unused;
    REAL(SQLColAttribute)(statement, column, 14, name, sizeof name, &length, &unused);
    if (!strcmp(name, "interval") || !strcmp(name, "xml")) return fail(statement, "the type is not supported", 0);
  }
  return outcome;
}
#endif

short SQLBindCol(void *statement, unsigned short column, short form, void *values, long room, long *lengths) {
  if (form == SIGNED_BIGINT) return fail(statement, "SQL_C_SBIGINT is not supported", 0);
  return REAL(SQLBindCol)(statement, column, form, values, room, lengths);
}

short SQLGetData(void *statement, unsigned short column, short form, char *value, long room, long *length) {
  short outcome = REAL(SQLGetData)(statement, column, form, value, room, length);
#ifdef DECIMAL_COMMA
  if (form == CHAR && outcome == SUCCESS && *length > 0 && !value[strspn(value, "-0123456789.")] && strchr(value, '.')) *strchr(value, '.') = ',';
#endif
#ifdef HIDE_TOTAL
  if (outcome != NO_DATA && *length >= room) *length = NO_TOTAL;
#endif
#ifdef TOO_WIDE
  if (form == CHAR && outcome == SUCCESS && !strcmp(value, "too wide")) return fail(statement, "Column has value exceeding its max length or precision.", -210012);
#endif
  return outcome;
}

#ifdef REFUSE_TIMESTAMP_PARAMETERS
short SQLBindParameter(void *statement, unsigned short number, short direction, short form, short type, unsigned long size, short digits, void *value, long room, long *length) {
  if (type == TIMESTAMP) return fail(statement, "timestamp parameters are not supported", 0);
  return REAL(SQLBindParameter)(statement, number, direction, form, type, size, digits, value, room, length);
}
#endif

#ifdef MISS_KEYS
short SQLPrimaryKeys(void *statement, char *catalog, short a, char *schema, short b, char *table, short c) {
  return REAL(SQLPrimaryKeys)(statement, catalog, a, schema, b, "no such table", TERMINATED);
}
#endif

#if defined NO_ARRAYS || defined FIRST_ROW_ONLY || defined FAIL_LAST_ROW
static unsigned short *statuses;
static unsigned long rows;

short SQLSetStmtAttr(void *statement, int attribute, void *value, int length) {
  if (attribute == ROW_STATUSES) statuses = value;
  if (attribute == ARRAY_SIZE) rows = (unsigned long)value;
#ifdef NO_ARRAYS
  if (attribute == ARRAY_SIZE) return fail(statement, "arrays are not supported", 0);
#endif
#ifdef FIRST_ROW_ONLY
  if (attribute == ARRAY_SIZE) return SUCCESS;
#endif
  return REAL(SQLSetStmtAttr)(statement, attribute, value, length);
}
#endif

#ifdef FAIL_LAST_ROW
short SQLExecute(void *statement) {
  REAL(SQLExecute)(statement);
  statuses[rows - 1] = ROW_FAILED;
  fail(statement, "the last row is unwelcome", 0);
  return WITH_INFO;
}
#endif
