package target

import (
	"fmt"
	"testing"
)

// LimitSQLitePages has SQLite find its disk full at so many pages, until the test ends.
func LimitSQLitePages(t *testing.T, pages int) {
	usual := sqlite.settings
	sqlite.settings = []string{fmt.Sprint("PRAGMA max_page_count = ", pages)}
	t.Cleanup(func() { sqlite.settings = usual })
}
