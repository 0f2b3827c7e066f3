package store

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/internal/dev/testenv"
)

func TestOpenChecksSettings(t *testing.T) {
	for address, want := range map[string]string{
		"file://": "names no folder", "s3://": "cannot be read", "s3://host:9000/bucket": "endpoint",
		"gs://b/100%": "%25", "gs://b/a#b": "%23",
		"s3://b?regoin=x": `Did you mean "region"?`, "azblob://b?sig=hunter2": "storage_account",
		"gs://b?region=x":   "anonymous, endpoint",
		"s3://b?fips=maybe": "true nor false", "s3://b?region=a&region=b": "more than once",
		"s3://b?role_external_id=x":                 "no role",
		"s3://b?endpoint=localhost:9000":            "endpoint cannot",
		"azblob://b?endpoint=https://a?sig=hunter2": "endpoint cannot",
	} {
		_, err := Open(driver.Config{URL: address})
		if wantFailure(t, err, "url", want); strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("a secret in: %v", err)
		}
	}
	for want, config := range map[string]driver.Config{
		"url": {URL: "file://.", Token: "x"}, "user": {URL: "gs://b", User: "x"},
		"token_from": {URL: "azblob://b", Password: "x", Token: "x"},
	} {
		_, err := Open(config)
		wantFailure(t, err, want)
	}
	// Validation has the user but not yet the secret.
	open(t, driver.Config{URL: "s3://b/p?region=eu-west-1&use_path_style=true", User: "x"})
	open(t, driver.Config{URL: "azblob://b"})
}

func TestPing(t *testing.T) {
	each(t, testenv.CloudKinds, func(t *testing.T, b testenv.Bucket) {
		server, err := open(t, configOf(b)).Ping(t.Context())
		if err != nil || !strings.Contains(server.Product, " at 127.0.0.1:") || server.Protection != "no encryption" {
			t.Errorf("%+v, %v", server, err)
		}
		b.Name = "missing"
		wantFailure(t, ping(t, configOf(b)), "url", `"missing" does not exist`)
	})
}

func TestUnreachableEndpoint(t *testing.T) {
	each(t, testenv.CloudKinds, func(t *testing.T, b testenv.Bucket) {
		b = through(t, b, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { hangUp(r) })
		err := ping(t, configOf(b))
		if wantFailure(t, err, "url", "no usable answer from http://127.0.0.1:"); !driver.IsTransient(err) {
			t.Errorf("not transient: %v", err)
		}
		b.Endpoint = strings.Replace(b.Endpoint, "http:", "https:", 1)
		wantFailure(t, ping(t, configOf(b)), "url", "does not speak TLS")
	})
}

func TestBusyServerIsAskedAgain(t *testing.T) {
	each(t, testenv.CloudKinds, func(t *testing.T, b testenv.Bucket) {
		b.Put("a.csv", []byte("abc"))
		var requests atomic.Int64
		store := open(t, configOf(through(t, b, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if requests.Add(1)%2 == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			server.ServeHTTP(w, r)
		})))
		if content, err := readAll(t, store, only(t, store, "a.csv"), 0); string(content) != "abc" || err != nil ||
			requests.Load() != 4 {
			t.Errorf("read %q in %d requests, %v", content, requests.Load(), err)
		}
	})
}

func TestS3Credentials(t *testing.T) {
	b := testenv.NewBucket(t, testenv.S3)
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: b.User, Password: "wrong"}), "password_from",
		"refused the credentials", "SignatureDoesNotMatch")
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: "nobody", Password: b.Secret}), "password_from",
		"InvalidAccessKeyId")
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: testenv.S3Stranger, Password: b.Secret}), "url",
		"s3:ListBucket")
	wantFailure(t, ping(t, driver.Config{URL: b.URL() + "&anonymous=true"}), "url", "denied permission")
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: b.User}), "url", "No credentials",
		"both user and password_from")

	t.Setenv("AWS_ACCESS_KEY_ID", b.User)
	t.Setenv("AWS_SECRET_ACCESS_KEY", b.Secret)
	must(t, ping(t, driver.Config{URL: b.URL()}))
}

func TestS3InAnotherRegion(t *testing.T) {
	b := through(t, testenv.NewBucket(t, testenv.S3), func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Header.Get("X-Amz-Security-Token") != "session" ||
			!strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/") {
			t.Errorf("headers %v", r.Header)
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		w.WriteHeader(http.StatusMovedPermanently)
		_, _ = io.WriteString(w, "<Error><Code>PermanentRedirect</Code></Error>")
	})
	wantFailure(t,
		ping(t, driver.Config{URL: b.URL() + "&region=eu-west-1", User: b.User, Password: b.Secret, Token: "session"}),
		"url", "region=eu-north-1")
}

func TestS3OverTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<ListBucketResult/>")
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	config := driver.Config{URL: "s3://exports?endpoint=" + server.URL, User: "id", Password: "hunter2"}
	wantFailure(t, ping(t, config), "url", "tls_ca=ca.pem", "tls_verify=false", "endpoint=http://")

	bundle := filepath.Join(t.TempDir(), "ca.pem")
	must(t,
		os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			0o600))
	t.Setenv("AWS_CA_BUNDLE", bundle)
	if reached, err := open(t, config).Ping(t.Context()); err != nil ||
		reached.Protection != "TLS, CA and host verified" {
		t.Errorf("%+v, %v", reached, err)
	}
}

func TestAnEndpointThatAlsoSpeaksHTTP2(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<ListBucketResult/>")
	}))
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	must(t, ping(t, driver.Config{
		URL: "s3://exports?tls_verify=false&endpoint=" + server.URL, User: "id", Password: "hunter2",
	}))
}

func TestAzureCredentials(t *testing.T) {
	b := testenv.NewBucket(t, testenv.Azure)
	b.Put("a.csv", []byte("abc"))
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: b.User, Password: "d3Jvbmc="}), "url", "Check the key")
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), User: b.User, Password: "not base64"}), "url", "No credentials")
	wantFailure(t, ping(t, driver.Config{URL: b.URL(), Password: b.Secret}), "url", "no storage account")

	store := open(t, driver.Config{URL: b.URL(), Token: "?" + testenv.AzureSAS("rl")})
	if content, err := readAll(t, store, only(t, store, "a.csv"), 0); string(content) != "abc" || err != nil {
		t.Errorf("read %q, %v", content, err)
	}
	store = open(t, driver.Config{URL: b.URL(), Token: testenv.AzureSAS("l")})
	_, err := readAll(t, store, only(t, store, "a.csv"), 0)
	wantFailure(t, err, "url", "Cannot read a.csv", "read and list")

	settings := fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s", b.User,
		b.Secret, b.Endpoint)
	for name, value := range map[string]string{
		"AZURE_STORAGE_KEY": b.Secret, "AZURE_STORAGE_SAS_TOKEN": testenv.AzureSAS("rl"),
		"AZURE_STORAGE_CONNECTION_STRING": settings,
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			must(t, ping(t, driver.Config{URL: b.URL(), User: b.User}))
		})
	}
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", settings)
	must(t, ping(t, driver.Config{URL: "azblob://" + b.Name}))
}

func TestSASOfTheEnvironmentStaysOutOfErrors(t *testing.T) {
	sas := testenv.AzureSAS("rl")
	t.Setenv("AZURE_STORAGE_SAS_TOKEN", sas)
	parts, _ := url.ParseQuery(sas)
	for _, answer := range []http.HandlerFunc{
		func(_ http.ResponseWriter, r *http.Request) { hangUp(r) },
		func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), http.StatusForbidden) },
		func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "<"+r.URL.String()) },
	} {
		server := httptest.NewServer(answer)
		err := ping(t, driver.Config{URL: "azblob://exports?endpoint=" + server.URL})
		server.Close()
		if err == nil || strings.Contains(err.Error(), parts.Get("sig")) ||
			strings.Contains(err.Error(), url.QueryEscape(parts.Get("sig"))) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAzureBearerTokenAndFolderMarks(t *testing.T) {
	const entry = `<Blob><Name>%s</Name><Properties><Last-Modified>Mon, 02 Feb 2026 10:00:00 GMT</Last-Modified>
		<Etag>0x1</Etag><Content-Length>0</Content-Length></Properties><Metadata>%s</Metadata></Blob>`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted" || r.URL.Query().Get("include") != "metadata" {
			t.Errorf("asked for %s with %v", r.URL, r.Header)
		}
		_, _ = fmt.Fprintf(w, "<EnumerationResults><Blobs>"+entry+entry+"</Blobs></EnumerationResults>", "2026",
			"<hdi_isfolder>true</hdi_isfolder>", "2026/a.csv", "")
	}))
	defer server.Close()
	only(t, open(t, driver.Config{URL: "azblob://exports?endpoint=" + server.URL, Token: "granted"}), "**")
}

// fake-gcs-server lets anyone in, so the proxy checks tokens, and grants them too.
func TestGCSCredentials(t *testing.T) {
	b := through(t, testenv.NewBucket(t, testenv.GCS),
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			switch token := r.Header.Get("Authorization"); {
			case r.URL.Path == "/token":
				_, _ = io.WriteString(w, `{"access_token": "granted", "expires_in": 3600}`)
			case r.URL.Path == "/revoked":
				http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			case token == "Bearer granted":
				server.ServeHTTP(w, r)
			case token == "Bearer stranger":
				w.WriteHeader(http.StatusForbidden)
			default:
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	key := func(tokenPath string) string {
		encoded, _ := json.Marshal(map[string]string{
			"type": "service_account", "client_email": "loader@example.com", "token_uri": b.Endpoint + tokenPath,
			"private_key": string(
				pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)})),
		})
		return string(encoded)
	}
	address := strings.TrimSuffix(b.URL(), "&anonymous=true")
	must(t, ping(t, driver.Config{URL: address, Token: "granted"}),
		ping(t, driver.Config{URL: address, Password: key("/token")}))
	wantFailure(t, ping(t, driver.Config{URL: address, Token: "expired"}), "token_from", "refused the credentials")
	wantFailure(t, ping(t, driver.Config{URL: address, Token: "stranger"}), "url", "storage.objects.list")
	wantFailure(t, ping(t, driver.Config{URL: address, Password: key("/revoked")}), "url", "No credentials",
		"invalid_grant")
	wantFailure(t, ping(t, driver.Config{URL: address, Password: "hunter2"}), "url", "JSON key")

	file := filepath.Join(t.TempDir(), "key.json")
	must(t, os.WriteFile(file, []byte(key("/token")), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
	must(t, ping(t, driver.Config{URL: address}))
}
