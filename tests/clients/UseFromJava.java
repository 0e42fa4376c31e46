import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import weir.ApiClient;
import weir.ApiException;
import weir.api.ChangesApi;
import weir.api.GroupsApi;
import weir.api.RecordsApi;
import weir.model.Apply;
import weir.model.Change;
import weir.model.Group;
import weir.model.OffsetReset;
import weir.model.Problem;
import weir.model.RecordPage;
import weir.model.Target;

/** Uses a running Weir through a generated client, and prints what it saw. */
public final class UseFromJava {
    private static final String CLUSTER = "default";
    private static final ApiClient CLIENT = new ApiClient();

    private UseFromJava() {}

    public static void main(String[] arguments) throws ApiException, IOException {
        CLIENT.updateBaseUri(arguments[0]);
        CLIENT.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + arguments[1]));
        var search = GroupsApi.APIListGroupsRequest.newBuilder().cluster(CLUSTER).search(arguments[2]);
        Group group = new GroupsApi(CLIENT).listGroups(search.build()).getItems().get(0);
        Change overtaken = reset(group, Target.TypeEnum.EARLIEST);
        String applied = apply(reset(group, Target.TypeEnum.LATEST));
        Map<String, Object> seen = Map.of(
                "lag", group.getLag().getValue(),
                "records", allValues(arguments[2]),
                "applied", applied,
                "refusal", apply(overtaken));
        System.out.println(CLIENT.getObjectMapper().writeValueAsString(seen));
    }

    private static List<String> allValues(String topic) throws ApiException {
        List<String> values = new ArrayList<>();
        var request = RecordsApi.APIListRecordsRequest.newBuilder().cluster(CLUSTER).topic(topic).limit(2L);
        String cursor = null;
        do {
            RecordPage page = new RecordsApi(CLIENT).listRecords(request.cursor(cursor).build());
            page.getItems().forEach(item -> values.add(item.getValue() == null ? null : item.getValue().getData()));
            cursor = page.getNextCursor();
        } while (cursor != null);
        return values;
    }

    private static Change reset(Group group, Target.TypeEnum to) throws ApiException {
        OffsetReset reset = new OffsetReset().to(new Target().type(to));
        return new GroupsApi(CLIENT).previewOffsetReset(CLUSTER, group.getName(), reset);
    }

    private static String apply(Change change) throws IOException {
        try {
            return new ChangesApi(CLIENT).applyChange(CLUSTER, change.getId(), new Apply()).getState();
        } catch (ApiException refusal) {
            return CLIENT.getObjectMapper().readValue(refusal.getResponseBody(), Problem.class).getCode();
        }
    }
}
