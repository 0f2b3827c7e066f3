package store

import (
	"cmp"
	"crypto/tls"

	"terraform-provider-dataload/engine/driver/connect/tlsfiles"
)

var tlsAdvice = tlsfiles.Ways{NameCA: "tls_ca=ca.pem", Unverified: "tls_verify=false", Plain: "endpoint=http://HOST"}.
	Advice("Use an endpoint that wants no client certificate.")

func (a address) verifies() bool { return !a.parameters.Has("tls_verify") || a.isOn("tls_verify") }

// secure gives the link the URL's TLS settings, over any that an SDK has found.
func (a address) secure(l *link) (err error) {
	config := cmp.Or(l.transport.TLSClientConfig, &tls.Config{}).Clone()
	// An SDK's settings offer HTTP/2, which the link does not speak.
	config.NextProtos = nil
	config.InsecureSkipVerify = !a.verifies()
	if path := a.get("tls_ca"); path != "" {
		config.RootCAs, err = tlsfiles.File{Parameter: "tls_ca", Path: path}.Authorities()
	}
	l.transport.TLSClientConfig = config
	return err
}
