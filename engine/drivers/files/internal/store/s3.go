package store

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
)

const defaultRegion = "us-east-1"

var s3Faults = map[string]fault{
	"InvalidAccessKeyId": badCredentials, "SignatureDoesNotMatch": badCredentials, "ExpiredToken": badCredentials,
	"InvalidToken":      badCredentials,
	"PermanentRedirect": wrongRegion, "TemporaryRedirect": wrongRegion,
	"IllegalLocationConstraintException": wrongRegion,
	"NoSuchBucket":                       noBucket, "InvalidObjectState": archived, "RequestTimeout": busy,
}

type s3Service struct{ address }

func newS3(a address) (service, error) {
	err := a.check([]string{"region", "profile", "role", "role_session_name", "role_external_id"}, []string{
		"use_path_style", "dualstack", "fips", "requester_pays",
	})
	switch {
	case err != nil:
	case a.get("role") == "" && a.get("role_session_name")+a.get("role_external_id") != "":
		err = connect.BadURL("The URL has settings for a role, and no role",
			"Add role=ARN, or remove role_session_name and role_external_id.")
	case a.get("role") != "" && a.isOn("anonymous"):
		err = connect.BadURL("An anonymous connection cannot assume a role", "Remove role or anonymous=true.")
	}
	return s3Service{a}, err
}

func (s3Service) terms() terms {
	return terms{
		product: "S3", bucket: "bucket",
		credentials: "Set user to the access key's ID and password_from to its secret, " +
			"with token_from if the key is temporary. " +
			"Or leave all three out and use the AWS_ variables, a profile or the machine's role. " +
			"A public bucket needs anonymous=true in the URL.",
		permissions: "Grant s3:ListBucket on the bucket and s3:GetObject on the files, " +
			"and kms:Decrypt if a KMS key encrypts them.",
	}
}

func (s s3Service) connect(ctx context.Context, link *link) (*blob.Bucket, error) {
	settings, err := s.settings(ctx)
	if err != nil {
		return nil, credentialsError{err}
	}
	// This is where the SDK has put the certificates of AWS_CA_BUNDLE.
	link.transport.TLSClientConfig = settings.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig
	client := s3.NewFromConfig(settings, func(options *s3.Options) {
		options.HTTPClient, options.Retryer, options.RetryMaxAttempts = link, aws.NopRetryer{}, 0
		if endpoint := s.get("endpoint"); endpoint != "" {
			options.BaseEndpoint = &endpoint
		}
		options.UsePathStyle = s.isOn("use_path_style") ||
			!s.parameters.Has("use_path_style") && options.BaseEndpoint != nil
		if s.isOn("dualstack") {
			options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateEnabled
		}
	})
	return s3blob.OpenBucket(ctx, client, s.bucket, nil)
}

func (s s3Service) settings(ctx context.Context) (aws.Config, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(s.get("region")), config.WithDefaultRegion(defaultRegion),
		config.WithSharedConfigProfile(s.get("profile")),
		config.WithLogger(logging.Nop{}),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(connectTimeout)),
	}
	if s.isOn("fips") {
		options = append(options, config.WithUseFIPSEndpoint(aws.FIPSEndpointStateEnabled))
	}
	switch {
	case s.isOn("anonymous"):
		return config.LoadDefaultConfig(ctx,
			append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))...)
	case s.user != "" && s.password != "":
		options = append(options,
			config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(s.user, s.password, s.token)))
	case s.user+s.password+s.token != "":
		return aws.Config{}, errors.New("an access key needs both user and password_from")
	}
	settings, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return settings, err
	}
	if role := s.get("role"); role != "" {
		settings.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(settings), role,
			func(options *stscreds.AssumeRoleOptions) {
				options.RoleSessionName = s.get("role_session_name")
				if id := s.get("role_external_id"); id != "" {
					options.ExternalID = &id
				}
			}))
	}
	_, err = settings.Credentials.Retrieve(ctx)
	return settings, err
}

func (s3Service) endpoint(client *blob.Bucket) string {
	var native *s3.Client
	client.As(&native)
	return orZero(native.Options().BaseEndpoint)
}

func (s s3Service) payer() types.RequestPayer {
	if s.isOn("requester_pays") {
		return types.RequestPayerRequester
	}
	return ""
}

// isDirectoryBucket goes by the endings that AWS reserves for such buckets and their access points.
func (s s3Service) isDirectoryBucket() bool {
	return strings.HasSuffix(s.bucket, "--x-s3") || strings.HasSuffix(s.bucket, "--xa-s3")
}

// listUnder lists a directory bucket from the prefix's folder, since it takes only prefixes that end in a slash.
func (s s3Service) listUnder(prefix string) beforeRequest {
	if s.isDirectoryBucket() {
		prefix, _ = path.Split(prefix)
	}
	return func(as func(any) bool) error {
		var input *s3.ListObjectsV2Input
		as(&input)
		input.Prefix, input.RequestPayer = &prefix, s.payer()
		return nil
	}
}

func (s3Service) describe(object *blob.ListObject) driver.File {
	var listed types.Object
	object.As(&listed)
	return driver.File{
		Name: aws.ToString(listed.Key), Size: object.Size, Version: unquote(aws.ToString(listed.ETag)),
		Digest: md5Digest(object.MD5),
	}
}

func (s s3Service) download(
	ctx context.Context, client *blob.Bucket, key, version string, offset int64,
) (response, error) {
	reader, err := client.NewRangeReader(ctx, key, offset, -1, &blob.ReaderOptions{BeforeRead: func(
		as func(any) bool,
	) error {
		var input *s3.GetObjectInput
		as(&input)
		input.Key, input.IfMatch, input.RequestPayer = &key, new(quote(version)), s.payer()
		return nil
	}})
	if err != nil {
		return response{}, err
	}
	var output s3.GetObjectOutput
	reader.As(&output)
	return response{reader, unquote(aws.ToString(output.ETag)), *cmp.Or(output.ContentLength, new(int64(-1)))}, nil
}

func (s3Service) refusal(err error) (refusal, bool) {
	failed, sent := errors.AsType[*awshttp.ResponseError](err)
	said, answered := errors.AsType[smithy.APIError](err)
	if !sent || !answered {
		return refusal{}, false
	}
	answer := refusal{
		status: failed.HTTPStatusCode(), code: said.ErrorCode(), message: said.ErrorMessage(),
		fault:  s3Faults[said.ErrorCode()],
		region: cmp.Or(failed.Response.Header.Get("X-Amz-Bucket-Region"), "ITS_REGION"),
	}
	// The same code answers a key ID with a slash in it.
	if answer.code == "AuthorizationHeaderMalformed" {
		answer.fault = badCredentials
		if strings.Contains(answer.message, "region") {
			answer.fault = wrongRegion
		}
	}
	return answer, true
}
