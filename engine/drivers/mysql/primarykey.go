package mysql

import (
	"context"
	"slices"

	"terraform-provider-dataload/engine/driver/sqltarget"
)

// surrogateKey is the invisible column that numbers the rows of our tables, on a server that wants every table to have
// a primary key. A load's own key cannot serve, since a table may lack one, repeat it or have it as long text. The
// engine never sees the column.
const surrogateKey = sqltarget.ReservedPrefix + "key"

// keyRules are what a server asks of new tables.
type keyRules struct {
	// wanted is set where it refuses a table with no primary key, cannot replicate one, or would add its own my_row_id.
	wanted bool
	// locksNumbers is set where a LOAD DATA keeps other writers from a table's AUTO_INCREMENT until it ends.
	locksNumbers bool
}

// keyRules asks the server once for each session.
func (s *session) keyRules(ctx context.Context) (keyRules, error) {
	if s.keys != nil {
		return *s.keys, nil
	}
	const interleaved = "2"
	variables, err := s.conn.askOnce(ctx, `SHOW VARIABLES WHERE Variable_name IN ('innodb_autoinc_lock_mode',
		'sql_require_primary_key', 'innodb_force_primary_key', 'sql_generate_invisible_primary_key',
		'group_replication_group_name', 'wsrep_on')`)
	if err != nil {
		return keyRules{}, err
	}
	var rules keyRules
	for _, variable := range variables {
		if name, value := variable[0].String, variable[1].String; name == "innodb_autoinc_lock_mode" {
			rules.locksNumbers = value != interleaved
		} else if !slices.Contains([]string{"", "OFF"}, value) {
			rules.wanted = true
		}
	}
	s.keys = &rules
	return rules, nil
}

// surrogateDefinition declares the surrogateKey. MySQL has invisible columns from 8.0.23.
func (c *conn) surrogateDefinition() string {
	invisible := "/*!80023 INVISIBLE */"
	if c.isMariaDB() {
		invisible = "INVISIBLE"
	}
	return quote(surrogateKey) + " BIGINT UNSIGNED NOT NULL AUTO_INCREMENT " + invisible + " PRIMARY KEY"
}

// addingSurrogate is the clause that gives a table the surrogateKey.
func (c *conn) addingSurrogate() string { return "ADD COLUMN " + c.surrogateDefinition() }

func lacksKey(err error) bool { return isOneOf(err, mysqlKeyRequired, mariadbKeyRequired) }
