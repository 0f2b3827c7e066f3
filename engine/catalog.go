package engine

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/queue"
)

// catalog is the tables that patterns choose from. In a source with Abilities.TablesIn, a pattern may begin with a
// database. The tables of the connection's own keep their bare names, and those of another have it as their Schema.
type catalog struct {
	tables, known []driver.Listed
	// own has the ways in which the patterns spell the connection's database, and others the other databases.
	own, others map[string]bool
}

// takesDatabases reports whether a name may begin with a database, in a source that lists these tables.
func takesDatabases(source driver.Abilities, tables []driver.Listed) bool {
	return source.TablesIn != nil && (len(tables) == 0 || tables[0].Name.Schema == "")
}

// newCatalog adds to a source's tables those of the databases that the choice names, and the known ones.
func (e *Engine) newCatalog(
	ctx context.Context, source driver.Abilities, tables []driver.Listed, choice Choice,
) (catalog, error) {
	c := catalog{own: map[string]bool{}, others: map[string]bool{}, known: choice.Known}
	var databases []string
	for _, name := range slices.Concat(choice.Include, choice.Exclude, namesOf(choice.Known)) {
		if database, _, qualified := strings.Cut(name, "."); qualified && !strings.Contains(database, "*") {
			databases = append(databases, database)
		}
	}
	if !takesDatabases(source, tables) {
		databases = nil
	}
	for _, database := range slices.Compact(slices.Sorted(slices.Values(databases))) {
		more, own, err := e.listIn(ctx, source, database)
		if err != nil {
			return catalog{}, err
		}
		if c.own[database] = own; len(more) > 0 && !c.others[more[0].Name.Schema] {
			c.others[more[0].Name.Schema], tables = true, slices.Concat(tables, more)
		}
	}
	c.tables = withKnown(tables, choice.Known)
	for i := len(tables); i < len(c.tables); i++ {
		if database, name, qualified := strings.Cut(c.tables[i].Name.Table, "."); qualified && c.others[database] {
			c.tables[i].Name = driver.Name{Schema: database, Table: name}
		}
	}
	return c, nil
}

func (e *Engine) listIn(
	ctx context.Context, source driver.Abilities, database string,
) (tables []driver.Listed, own bool, err error) {
	err = e.queue.Do(ctx, queue.Others, func() (err error) {
		tables, own, err = source.TablesIn(ctx, database)
		return err
	})
	return tables, own, err
}

func namesOf(tables []driver.Listed) []string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = table.Name.String()
	}
	return names
}

// included is the indexes of the tables that a pattern of include matches. Another database's are matched only by a
// pattern that names it. A table whose own name begins with the database's is preferred, as in excluded, but does not
// displace the tables that have been loaded.
func (c catalog) included(pattern string) []int {
	database, _, _ := strings.Cut(pattern, ".")
	asWritten := slices.DeleteFunc(matching(c.tables, pattern), func(i int) bool {
		home := c.tables[i].Name.Schema
		return c.others[home] && !strings.EqualFold(home, database)
	})
	if len(asWritten) == 0 {
		return c.inOwnDatabase(pattern)
	}
	known := namesOf(c.known)
	return append(asWritten, slices.DeleteFunc(c.inOwnDatabase(pattern), func(i int) bool {
		return !slices.Contains(known, norm.NFC.String(c.tables[i].Name.String()))
	})...)
}

// excluded is the indexes of the tables that a pattern of exclude matches. It is read as database.table only if it
// matches no name as it is written.
func (c catalog) excluded(pattern string) []int {
	if asWritten := matching(c.tables, pattern); len(asWritten) > 0 {
		return asWritten
	}
	return c.inOwnDatabase(pattern)
}

// inOwnDatabase matches a pattern that begins with the connection's database.
func (c catalog) inOwnDatabase(pattern string) []int {
	database, rest, _ := strings.Cut(pattern, ".")
	if !c.own[database] {
		return nil
	}
	return slices.DeleteFunc(matching(c.tables, rest), func(i int) bool { return c.tables[i].Name.Schema != "" })
}

// findQualified looks for database.table, in a source that lists these tables.
func (e *Engine) findQualified(
	ctx context.Context, source driver.Abilities, tables []driver.Listed, written string,
) (_ driver.Name, found bool, _ error) {
	database, name, qualified := strings.Cut(written, ".")
	if !qualified || !takesDatabases(source, tables) {
		return driver.Name{}, false, nil
	}
	others, own, err := e.listIn(ctx, source, database)
	if !own {
		tables = others
	}
	found = slices.ContainsFunc(tables, func(table driver.Listed) bool {
		return norm.NFC.String(table.Name.Table) == name
	})
	return driver.Name{Schema: database, Table: name}, found, err
}
