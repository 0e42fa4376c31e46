// Uses a running Weir through a generated client, and prints what it saw.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"example.com/generated/weir"
)

func must[T any, R any](value T, _ R, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	url, token, name := os.Args[1], os.Args[2], os.Args[3]
	configuration := weir.NewConfiguration()
	configuration.Servers = weir.ServerConfigurations{{URL: url}}
	client := weir.NewAPIClient(configuration)
	signedIn := context.WithValue(context.Background(), weir.ContextAccessToken, token)

	group := must(client.GroupsAPI.ListGroups(signedIn, "default").Search(name).Type_("classic").Execute()).Items[0]
	reset := func(to string) *weir.Change {
		request := client.GroupsAPI.PreviewOffsetReset(signedIn, "default", group.Name)
		return must(request.OffsetReset(*weir.NewOffsetReset(*weir.NewTarget(to))).Execute())
	}
	apply := func(change *weir.Change) string {
		applied, _, err := client.ChangesAPI.ApplyChange(signedIn, "default", change.Id).Apply(*weir.NewApply()).Execute()
		var refusal *weir.GenericOpenAPIError
		if errors.As(err, &refusal) {
			return refusal.Model().(weir.Problem).Code
		}
		return must(applied, 0, err).State
	}

	var values []*string
	request := client.RecordsAPI.ListRecords(signedIn, "default", name).From("earliest").Limit(2)
	for {
		page := must(request.Execute())
		for _, record := range page.Items {
			values = append(values, record.GetValue().Data.Get())
		}
		if page.NextCursor.Get() == nil {
			break
		}
		request = request.Cursor(page.GetNextCursor())
	}

	file := must(client.RecordsAPI.ExportRecords(signedIn, "default", name).From("earliest").Execute())
	defer os.Remove(file.Name())
	exported, err := io.ReadAll(file)

	overtaken := reset("earliest")
	seen := map[string]any{
		"lag":      group.Lag.Value.Get(),
		"records":  values,
		"exported": strings.Count(string(must(exported, 0, err)), "\n"),
	}
	seen["applied"] = apply(reset("latest"))
	seen["refusal"] = apply(overtaken)
	if err := json.NewEncoder(os.Stdout).Encode(seen); err != nil {
		panic(err)
	}
}
