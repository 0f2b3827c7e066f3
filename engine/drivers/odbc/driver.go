// Package odbc reads from any database that has an ODBC driver, and loads into those that it has a
// dialect for, through unixODBC.
package odbc

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
	"terraform-provider-dataload/engine/drivers/odbc/internal/target"
)

// Driver serves every connection with ODBC settings, and crate:// URLs.
type Driver struct{}

// Schemes implements driver.Driver.
func (Driver) Schemes() []string { return []string{"odbc", "crate"} }

// Open implements driver.Driver.
func (Driver) Open(config driver.Config) (driver.Database, error) {
	settings, err := parseAddress(config)
	if err == nil && config.Tunnel != nil {
		err = settings.checkTunnel()
	}
	if err != nil {
		return nil, err
	}
	d := &database{address: settings, tunnel: config.Tunnel, directLogins: sync.OnceValues(settings.resolve)}
	d.peer = &api.Peer{StallTimeout: config.StallTimeout}
	d.logger = config.Log()
	d.targets.Logger = d.logger
	d.targets.Open = func(ctx context.Context, writes bool) (*api.Conn, error) {
		purpose := inspecting
		if writes {
			purpose = writing
		}
		c, err := d.open(ctx, purpose)
		if err != nil {
			return nil, err
		}
		if err := c.run(ctx, c.session.limits...); err != nil {
			c.Close()
			return nil, readError(ctx, err, "url")
		}
		return c.Conn, nil
	}
	return d, nil
}

type database struct {
	address      address
	tunnel       driver.Tunnel
	directLogins func() ([]login, error)
	peer         *api.Peer
	logger       *slog.Logger
	targets      target.Pool
	spares       connect.Spares[*conn]

	mutex sync.Mutex
	// tables is the last listing, which spares each table of a plan its own.
	tables []driver.Listed
}

func (d *database) Ping(ctx context.Context) (driver.Server, error) {
	c, err := d.connectFor(ctx, inspecting)
	if err != nil {
		return driver.Server{}, err
	}
	defer c.Close()
	product := strings.TrimSpace(cmp.Or(c.alias, c.Info(api.Product)+" "+c.Info(api.ProductVersion)))
	server := driver.Server{Product: product + ", through ODBC"}
	server.Protection, server.Exposure = d.address.negotiated(ctx, c)
	return server, cmp.Or(c.Err(), context.Cause(ctx))
}

func (d *database) Close() error {
	d.spares.Close()
	d.targets.Close()
	return nil
}

// Warehouse implements driver.Abilities.Warehouse.
func (d *database) Warehouse(ctx context.Context) (driver.Warehouse, error) {
	return target.Find(ctx, &d.targets)
}
