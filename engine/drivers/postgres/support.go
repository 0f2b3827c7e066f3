package postgres

import "terraform-provider-dataload/engine/drivers/support"

// Support implements support.Driver.
func (Driver) Support() support.Part {
	server := support.Product{
		Name: "Postgres", Guide: "postgres.md", Live: "15 and 18, a standby, and PgBouncer", TLS: support.MutualTLS,
	}
	options := support.Options{Partitions: true, RowID: true, LockCheck: true, RowVersions: true}
	return support.Part{
		Abilities: new(database).Abilities(),
		Sources:   []support.Source{support.SourceOf(server, new(relation).Abilities(), options)},
		Targets:   []support.Target{{Product: server, Dialect: &dialect}},
	}
}
