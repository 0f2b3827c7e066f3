package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"terraform-provider-dataload/engine/driver"
)

// extensionOf is the name of the extension that installed a row of pg_type, called t, or is empty.
const extensionOf = `coalesce((SELECT e.extname::text FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid
	WHERE d.classid = 'pg_type'::regclass AND d.objid = t.oid AND d.deptype = 'e' AND t.typtype = 'b'), '')`

// labelsOf lists the labels of a row of pg_type, called t.
const labelsOf = `ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)`

// describeCustom notes an enum, or an extension's base type that has a binary form. The binary form of a composite or
// a range depends on its parts, which another database may define otherwise.
func (c *column) describeCustom(ctx context.Context, conn *pgx.Conn) error {
	if c.base < firstNotBuiltIn {
		return nil
	}
	custom := driver.CustomType{Modifier: c.modifier, List: c.Type.List}
	var isEnum bool
	err := conn.QueryRow(ctx, `
		SELECT n.nspname::text, t.typname::text, t.typtype = 'e', `+extensionOf+`, `+labelsOf+`
		FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
		WHERE t.oid = $1 AND t.typsend::oid <> 0 AND t.typcategory <> 'A'`, c.base,
	).Scan(&custom.Schema, &custom.Name, &isEnum, &custom.Extension, &custom.Labels)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if isEnum || custom.Extension != "" {
		c.Custom = &custom
	}
	return err
}

// FindType takes an extension's type from any schema, and an enum from the same schema or else the search path.
//
// An extension's type is usable only on the search path, where its operators are found. Enums and citext travel as
// text. The others travel raw, and their arrays then name the items' type by its number in the source, which Postgres
// overlooks from version 14 on.
func (s *session) FindType(ctx context.Context, custom driver.CustomType) (found driver.FoundType, err error) {
	var labels []string
	err = s.use(ctx, func(conn *pgx.Conn) error {
		err := conn.QueryRow(ctx, `
			SELECT format_type(CASE WHEN $4 THEN t.typarray ELSE t.oid END, $5), raw, `+labelsOf+`,
			       has_type_privilege(t.oid, 'USAGE') AND has_schema_privilege(n.oid, 'USAGE')
			         AND t.typreceive::oid <> 0 AND (t.typtype = 'e' OR pg_type_is_visible(t.oid))
			         AND NOT (raw AND $4 AND current_setting('server_version_num')::int < 140000)
			FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace,
			     LATERAL (SELECT t.typtype <> 'e' AND t.typname <> 'citext') AS travels (raw)
			WHERE t.typname = $2::text::name AND `+extensionOf+` = $3
			  AND ($3 <> '' OR t.typtype = 'e' AND (n.nspname = $1::text::name OR pg_type_is_visible(t.oid)))
			ORDER BY n.nspname = $1::text::name DESC LIMIT 1`,
			custom.Schema, custom.Name, custom.Extension, custom.List, custom.Modifier,
		).Scan(&found.Native, &found.Raw, &labels, &found.Usable)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return err
	})
	if found.Native == "" {
		return driver.FoundType{}, err
	}
	found.Native = shortTypeNames.Replace(found.Native)
	found.MissingLabels = slices.DeleteFunc(slices.Clone(custom.Labels), func(label string) bool {
		return slices.Contains(labels, label)
	})
	return found, err
}
