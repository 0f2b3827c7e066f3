package provider_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

var (
	hclBlock      = regexp.MustCompile("(?ms)^```(?:terraform|hcl)\n(.*?)^```$")
	fencedBlock   = regexp.MustCompile("(?ms)^```.*?^```$")
	relativeLink  = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	anchorOrTitle = regexp.MustCompile(`(?m)<a id="(.*?)">|^#+ (.*)`)
	notInAnchors  = regexp.MustCompile(`[^\w -]`)
)

func readPages(t *testing.T, patterns ...string) map[string]string {
	root, pages := os.DirFS(testenv.Root()), map[string]string{}
	for _, pattern := range patterns {
		names, _ := fs.Glob(root, pattern)
		if len(names) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, name := range names {
			content, err := fs.ReadFile(root, name)
			if err != nil {
				t.Fatal(err)
			}
			pages[name] = string(content)
		}
	}
	return pages
}

// Each block that a page holds itself becomes a module, so that one command validates them all.
// TestExamplesLoad has those that a page takes from examples.
func TestBlocksInPagesAreValid(t *testing.T) {
	r := newRig(t)
	var modules, settings string
	for name, page := range readPages(t, "README.md", "templates/*.md*", "templates/guides/*") {
		for i, match := range hclBlock.FindAllStringSubmatch(page, -1) {
			if strings.HasPrefix(match[1], "provider_installation") {
				settings += match[1]
				continue
			}
			stem, _, _ := strings.Cut(path.Base(name), ".")
			module := fmt.Sprintf("%s_%d", stem, i+1)
			modules += fmt.Sprintf("module %q { source = \"./%[1]s\" }\n", module)
			r.writeModule(module, match[1])
		}
	}
	r.wantText(modules+settings, `"README_1"`, "filesystem_mirror")
	r.must(r.Write("main.tf", modules))
	r.must(r.Write("settings.tfrc", settings))
	r.Env = append(r.Env, "TF_CLI_CONFIG_FILE="+r.path("settings.tfrc"))
	r.run("get")
	r.wantText(r.run("validate"), "The configuration is valid", "!Warning", "!CLI configuration")
}

// writeModule gives a block the provider, and the source "shop" that it may refer to.
func (r *rig) writeModule(name, hcl string) {
	if !strings.Contains(hcl, "required_providers") {
		hcl += testenv.Requirements
	}
	if strings.Contains(hcl, "dataload_source.shop") && !strings.Contains(hcl, `"dataload_source" "shop"`) {
		hcl += block("connection", "any", `url = "duckdb://any.duckdb"`) +
			block("source", "shop",
				`name = "shop"; from = dataload_connection.any.handle; to = dataload_connection.any.handle`)
	}
	r.must(os.Mkdir(r.path(name), 0o755))
	r.must(r.Write(name+"/main.tf", hcl))
}

func TestLinksInPagesResolve(t *testing.T) {
	t.Parallel()
	pages := readPages(t, "*.md", "docs/*.md", "docs/*/*.md")
	// A guide is read from its template, so that an edit is checked before make generate has run.
	for name, page := range readPages(t, "templates/guides/*") {
		pages["docs/guides/"+strings.TrimSuffix(path.Base(name), ".tmpl")] = page
	}
	for name, page := range pages {
		for _, link := range relativeLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			content, isPage := pages[target]
			if _, err := fs.Stat(os.DirFS(testenv.Root()), target); err != nil && !isPage {
				t.Errorf("%s links to %s, which is missing", name, target)
			} else if anchor != "" && !slices.Contains(anchorsOf(content), anchor) {
				t.Errorf("%s links to #%s, which %s lacks", name, anchor, target)
			}
		}
	}
}

// anchorsOf names headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, match := range anchorOrTitle.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors,
			match[1]+strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[2]), ""), " ", "-"))
	}
	return anchors
}
