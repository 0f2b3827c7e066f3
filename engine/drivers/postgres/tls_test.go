package postgres

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect/tlsfiles"
	"terraform-provider-dataload/internal/dev/testenv"
)

func linkTo(s *testenv.TLSServer, user, parameters string) testenv.Link {
	return testenv.Link{Driver: Driver{}, URL: s.URL(user, testenv.TLSHost, parameters)}
}

func TestTLSModes(t *testing.T) {
	s := testenv.TLSPostgres(t)
	link := func(parameters string) testenv.Link { return linkTo(s, "loader", parameters) }
	ca := "&sslrootcert=" + s.CA
	for parameters, protection := range map[string]string{
		ca[1:]:                     tlsfiles.HostVerified,
		"sslmode=prefer":           tlsfiles.Unverified,
		"ssl=true":                 tlsfiles.Unverified,
		"sslmode=disable":          tlsfiles.NoEncryption,
		"sslmode=prefer" + ca:      tlsfiles.CAVerified,
		"sslmode=require":          tlsfiles.Unverified,
		"sslmode=require" + ca:     tlsfiles.CAVerified,
		"sslmode=verify-ca" + ca:   tlsfiles.CAVerified,
		"sslmode=verify-full" + ca: tlsfiles.HostVerified,
	} {
		link(parameters).Want(t, protection)
	}
	testenv.Link{Driver: Driver{}, URL: s.URL("loader", "127.0.0.1", s.Verified())}.Want(t, tlsfiles.HostVerified)
	link("sslmode=allow").WantExposed(t, "sslmode=require")
	link("sslrootcert=system").WantError(t, "url", "not from a CA")
	link("sslmode=verify-full&sslrootcert=absent.pem").WantError(t, "url", "sslrootcert file cannot be read")

	s.Show(t, testenv.OtherHostCertificate)
	link(s.Verified()).WantError(t, "url", "for another host")
	link("sslmode=verify-ca"+ca).Want(t, tlsfiles.CAVerified)
	for kind, reason := range map[testenv.ServerCertificate]string{
		testenv.OtherCACertificate: "not from a CA", testenv.ExpiredCertificate: "has expired, or",
	} {
		s.Show(t, kind)
		for _, mode := range []string{"prefer", "require", "verify-ca", "verify-full"} {
			link("sslmode="+mode+ca).WantError(t, "url", reason)
		}
		link("sslmode=require").Want(t, tlsfiles.Unverified)
		linkTo(s, testenv.CertifiedUser, "sslmode=allow"+ca).WantError(t, "url", reason)
		testenv.Link{Driver: Driver{}, URL: s.URL("loader", "127.0.0.1", ca[1:])}.WantError(t, "url", reason)
	}
}

func TestTLSByDefault(t *testing.T) {
	s := testenv.TLSPostgres(t)
	plain := testenv.NewPostgresDatabase(t)
	plainAt := func(hosts string) testenv.Link {
		hosts = strings.ReplaceAll(hosts, "PORT", fmt.Sprint(plain.Port))
		return testenv.Link{Driver: Driver{}, URL: "postgres://loader@" + hosts + "/" + plain.Name}
	}
	for _, way := range []string{"sslrootcert=", "sslmode=require", "sslmode=disable"} {
		linkTo(s, "loader", "").WantError(t, "url", way)
		plainAt(testenv.TLSHost+":PORT").WantError(t, "url", way)
	}
	linkTo(s, testenv.CertifiedUser, s.Identified(s.PlainKey)).WantError(t, "url", "not from a CA")
	testenv.Link{Driver: Driver{}, URL: s.URL("loader", "127.0.0.1", "")}.Want(t, tlsfiles.Unverified)
	plainAt("127.0.0.1:PORT").Want(t, tlsfiles.NoEncryption)

	// Each of several hosts has its own default.
	plainAt(testenv.TLSHost+":PORT,localhost:PORT").Want(t, tlsfiles.NoEncryption)
	hosts := fmt.Sprintf("%s:%d,%[1]s", testenv.TLSHost, plain.Port)
	testenv.Link{Driver: Driver{}, URL: s.URL("loader", hosts, "sslrootcert="+s.CA)}.Want(t, tlsfiles.HostVerified)

	services := filepath.Join(t.TempDir(), "services")
	if err := os.WriteFile(services, []byte("[lax]\nsslmode=require\n[bare]\nuser=loader\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	linkTo(s, "loader", "service=lax&servicefile="+services).Want(t, tlsfiles.Unverified)
	linkTo(s, "loader", "service=bare&servicefile="+services).WantError(t, "url", "not from a CA")
	t.Setenv("PGSSLMODE", "prefer")
	linkTo(s, "loader", "").Want(t, tlsfiles.Unverified)
	linkTo(s, "loader", "sslmode=").WantError(t, "url", "not from a CA")
}

func TestReplicationVerifiesTheServerToo(t *testing.T) {
	s := testenv.TLSPostgres(t)
	s.Show(t, testenv.OtherCACertificate)
	for _, parameters := range []string{"", "sslmode=prefer&sslrootcert=" + s.CA} {
		source := linkTo(s, "loader", parameters).Open(t).(*database)
		_, err := source.startFeed(t.Context(), driver.Stream{Name: "absent"}, false, false)
		if err == nil || !strings.Contains(err.Error(), "not from a CA") {
			t.Errorf("%q gave %v", parameters, err)
		}
		_ = source.Close()
	}
}

func TestTLSClientCertificates(t *testing.T) {
	s := testenv.TLSPostgres(t)
	link := func(parameters string) testenv.Link {
		return linkTo(s, testenv.CertifiedUser, s.Verified()+"&"+parameters)
	}
	link(s.Identified(s.PlainKey)).Want(t, tlsfiles.HostVerified)
	for _, key := range []string{s.EncryptedKey, s.LegacyKey} {
		link(s.Identified(key)).With(testenv.KeyPassphrase).Want(t, tlsfiles.HostVerified)
		link(s.Identified(key)).With("mistaken").WantError(t, "key_passphrase_from", "does not open")
		link(s.Identified(key)).WantError(t, "key_passphrase_from", "no passphrase")
	}
	link("").WantError(t, "url", "Set sslcert and sslkey")
	link("sslcert="+s.StrangerCert+"&sslkey="+s.PlainKey).WantError(t, "url", "Set sslcert and sslkey")
	link("sslcert="+s.ExpiredCert+"&sslkey="+s.PlainKey).WantError(t, "url", "sslcert certificate has expired")
	link(s.Identified("absent.key")).WantError(t, "url", "sslkey file cannot be read")
	linkTo(s, testenv.CertifiedUser, "sslmode=allow&"+s.Identified(s.PlainKey)).Want(t, tlsfiles.Unverified)
	linkTo(s, testenv.CertifiedUser, "sslmode=allow").WantError(t, "url", "Set sslcert and sslkey")
	linkTo(s, testenv.CertifiedUser, "sslmode=disable").WantError(t, "url", "sslmode=require")
	linkTo(s, "loader", "sslmode=disable&"+s.Identified("absent.key")).Want(t, tlsfiles.NoEncryption)

	services := filepath.Join(t.TempDir(), "services")
	if err := os.WriteFile(services, fmt.Appendf(nil, "[shop]\nsslcert=%s\nsslkey=%s\n", s.ClientCert, s.LegacyKey),
		0o600); err != nil {
		t.Fatal(err)
	}
	link("service=shop&servicefile="+services).With(testenv.KeyPassphrase).Want(t, tlsfiles.HostVerified)
	t.Setenv("PGSSLCERT", s.ClientCert)
	t.Setenv("PGSSLKEY", s.EncryptedKey)
	link("").With(testenv.KeyPassphrase).Want(t, tlsfiles.HostVerified)
}

func TestTLSIsMissing(t *testing.T) {
	plain := testenv.NewPostgresDatabase(t)
	link := func(host, mode string) testenv.Link {
		return testenv.Link{
			Driver: Driver{}, URL: strings.NewReplacer("127.0.0.1", host, "disable", mode).Replace(plain.URL()),
		}
	}
	link(testenv.TLSHost, "prefer").WantExposed(t, "sslmode=disable")
	link(testenv.TLSHost, "require").WantError(t, "url", "offers no encryption")
	link("127.0.0.1", "prefer").Want(t, tlsfiles.NoEncryption)
	local := link("localhost", "prefer")
	local.Tunnel = &testenv.FakeTunnel{}
	local.Want(t, tlsfiles.NoEncryption)

	folder, err := plain.Query("SHOW unix_socket_directories")
	if err != nil {
		t.Fatal(err)
	}
	socket := link("", "prefer&host="+folder[0])
	socket.Want(t, tlsfiles.NoEncryption)
	socket.Tunnel = &testenv.FakeTunnel{}
	socket.WantError(t, "url", "Unix socket")
}

func TestTunnelCarriesEveryConnection(t *testing.T) {
	s := testenv.TLSPostgres(t)
	link := linkTo(s, testenv.CertifiedUser, s.Verified()+"&"+s.Identified(s.EncryptedKey)).With(testenv.KeyPassphrase)
	link.WantTunnelErrorsKept(t)
	link.WantTunnelledCancel(t, "SELECT pg_sleep(20)")

	source := link.Open(t).(*database)
	defer func() { _ = source.Close() }()
	// Only a replication connection that has logged in hears of wal_level.
	if _, err := source.startFeed(t.Context(), driver.Stream{Name: "absent"}, false, false); err == nil ||
		!strings.Contains(err.Error(), "wal_level") {
		t.Errorf("the replication connection gave %v", err)
	}
}
