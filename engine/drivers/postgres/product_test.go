package postgres_test

import (
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"terraform-provider-dataload/engine/driver"
)

// greeter returns the URL of a server that accepts one login, reports one parameter, and hangs up.
func greeter(t *testing.T, parameter pgproto3.ParameterStatus) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		server := pgproto3.NewBackend(conn, conn)
		_, _ = server.ReceiveStartupMessage()
		server.Send(&pgproto3.AuthenticationOk{})
		server.Send(&parameter)
		server.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
		_ = server.Flush()
		_, _ = server.Receive()
	}()
	return "postgres://loader@" + listener.Addr().String() + "/shop?sslmode=disable"
}

func TestOtherProductsAreNamedAtTheLogin(t *testing.T) {
	for name, parameter := range map[string]pgproto3.ParameterStatus{
		"CockroachDB":     {Name: "crdb_version", Value: "CockroachDB CCL v23.1.11"},
		"Amazon Redshift": {Name: "server_version", Value: "8.0.2"},
	} {
		_, err := open(t, driver.Config{URL: greeter(t, parameter)}).Ping(t.Context())
		if err == nil || !strings.HasPrefix(err.Error(), "The server is "+name) || driver.IsTransient(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
