/* An MPI call as C, from its row of the table. */
#include "app/bundle/repro/printer.h"
#include "diag/calls/names.h"

static void add_assertion(int64_t bits, Text *text) {
    for (size_t k = 0; k < assertion_names.count; k++)
        if (bits >> k & 1)
            text_add(text, "%s%s", bits & ((1 << k) - 1) ? " | " : "", assertion_names.names[k]);
    text_add(text, "%s", bits ? "" : "0");
}

static bool writes_to(const Call *call, const char *buffer) {
    if (streq(buffer, "buf"))
        return call->signature->role != ROLE_SEND;
    if (streq(buffer, "origin_addr"))
        return in_word_list("MPI_Get MPI_Rget", call->name);
    return in_word_list("recvbuf buffer result_addr", buffer);
}

static const char *operator_of(Printer *printer) {
    const bool commutes = call_integer(printer->call, "commute", 0) != 0;
    printer->commutes[call_integer(printer->call, "op", 0)] = commutes;
    printer->helpers[printer->sign == SIGN_ANSWER ? HELP_OPERATOR : HELP_IDLE_OPERATOR] = true;
    return printer->sign != SIGN_ANSWER ? "idle" : commutes ? "commuting" : "ordered";
}

/* An address, or a result that no later call depends on. */
static void add_unlogged(Printer *printer, const char *name, const Buffers *buffers, Text *text) {
    const Call *call = printer->call;
    const Phrase window = phrase_of("exposed%lld", (long long)call_integer(call, "win", 0));
    if (streq(name, "info"))
        text_add(text, "MPI_INFO_NULL");
    else if (strstr(name, "weights")) {
        declare(&printer->variables, "int *volatile unweighted = MPI_UNWEIGHTED;");
        text_add(text, "unweighted");
    } else if (streq(name, "status"))
        text_add(text, "MPI_STATUS_IGNORE");
    else if (streq(name, "user_fn"))
        text_add(text, "%s", operator_of(printer));
    else if (streq(name, "baseptr"))
        text_add(text, "&(void *){NULL}");
    else if (streq(name, "base"))
        text_add(text, "%s", buffer_use(printer, &window, (double)call_integer(call, "size", 0)));
    else if (writes_to(call, name))
        text_add(text, "%s", buffer_use(printer, &buffers->received, buffers->received_bytes));
    else
        text_add(text, "%s", buffer_use(printer, &buffers->sent, buffers->sent_bytes));
}

static void add_handle(Printer *printer, const Argument *argument, Value value, Text *text) {
    static const char *const nothing[] = {[HANDLE_COMM] = "MPI_Comm",      [HANDLE_GROUP] = "MPI_Group",
                                          [HANDLE_TYPE] = "MPI_Datatype",  [HANDLE_REQUEST] = "MPI_Request",
                                          [HANDLE_OP] = "MPI_Op",          [HANDLE_WINDOW] = "MPI_Win",
                                          [HANDLE_MESSAGE] = "MPI_Message"};
    const int64_t number = value.count ? value.items[0] : LOGGED_NULL;
    const Phrase word = handle_word(printer, argument->detail, number);
    if (argument->kind == ARG_HANDLE)
        text_add(text, "%s", !value.count && argument->detail == HANDLE_TYPE ? "MPI_BYTE" : word.s);
    else if (number > 0)
        text_add(text, "&%s", word.s);
    else
        text_add(text, "&(%s){%s}", nothing[argument->detail], word.s);
}

static bool are_in_a_row(Value requests) {
    for (int64_t i = 1; i < requests.count; i++)
        if (requests.items[i] != requests.items[0] + i)
            return false;
    return true;
}

static void add_argument(Printer *printer, const Call *call, int at, const Buffers *buffers, Text *text) {
    const Argument *argument = &call->signature->arguments[at];
    const Value value = call->values[at];
    const int64_t number = value.count ? value.items[0] : 0;
    const Role role = call->signature->role;
    const long long requests =
        role == ROLE_START || role == ROLE_COMPLETE ? call_requests(call, &(int){}).count : 0;
    switch (argument->kind) {
    case ARG_CONSTANT:
        if (number <= NAMED_BASE)
            return text_add(text, "%s", integer_names.names[NAMED_BASE - number]);
        [[fallthrough]];
    case ARG_INTEGER:
    case ARG_COUNT:
    case ARG_ADDRESS_SIZED:
        return text_add(text, "%lld", requests ? requests : (long long)number);
    case ARG_ASSERTION:
        return add_assertion(number, text);
    case ARG_BUFFER:
        if (number == BUFFER_IN_PLACE)
            return text_add(text, "MPI_IN_PLACE");
        [[fallthrough]];
    case ARG_UNLOGGED:
        return add_unlogged(printer, argument->name, buffers, text);
    case ARG_REQUESTS:
    case ARG_SOME_REQUESTS:
        return text_add(text, are_in_a_row(value) ? "&%s" : "some",
                        handle_word(printer, HANDLE_REQUEST, number).s);
    case ARG_STATUS:
        if (!streq(argument->name, "statuses"))
            return text_add(text, "MPI_STATUS_IGNORE");
        declare(&printer->variables, "MPI_Status statuses[%zu];", printer->list->handles[HANDLE_REQUEST].count);
        return text_add(text, "statuses");
    case ARG_FLAG:
    case ARG_OUTCOUNT:
        declare(&printer->variables, "int %s;", argument->name);
        return text_add(text, "&%s", argument->name);
    case ARG_INDEX:
        return text_add(text, "(int[%lld]){0}", requests);
    default:
        return argument_is_array(argument) ? add_array(printer, argument, value, text)
                                           : add_handle(printer, argument, value, text);
    }
}

/* A test is repeated until it succeeds. */
static char *statement_of(Printer *printer, const Call *call, const Buffers *buffers) {
    const bool some = signature_find_kind(call->signature, ARG_OUTCOUNT) >= 0,
               polls = signature_find_kind(call->signature, ARG_FLAG) >= 0;
    Text text = {};
    if (streq(call->name, "MPI_Buffer_attach")) {
        printer->helpers[HELP_ATTACH] = true;
        return text_format("attach(%lld);", (long long)call_integer(call, "size", 0));
    }
    text_add(&text, "%s%s(", some || polls ? "do " : "", routine_current_name(call->name));
    for (int i = 0; i < call->signature->count; i++) {
        text_add(&text, "%s", i ? ", " : "");
        add_argument(printer, call, i, buffers, &text);
    }
    text_add(&text, ");%s", some ? "\nwhile (outcount != MPI_UNDEFINED);" : polls ? "\nwhile (!flag);" : "");
    return text.data;
}

static void say_gathered(Printer *printer, Value requests, bool back) {
    Text text = {};
    for (int64_t i = 0; i < requests.count; i++) {
        const Phrase request = handle_word(printer, HANDLE_REQUEST, requests.items[i]);
        if (back)
            text_add(&text, "%s%s = some[%lld]", i ? ", " : "", request.s, (long long)i);
        else
            text_add(&text, "%s%s", i ? ", " : "MPI_Request some[] = {", request.s);
    }
    say(printer, "%s%s;", text.data, back ? "" : "}");
    printer->declares = true;
    text_free(&text);
}

static bool share_a_rank(const List *list, const ListLine *a, const ListLine *b) {
    for (int64_t rank = 0; rank < list->ranks; rank++)
        if (list_names_rank(list, a, rank) && list_names_rank(list, b, rank))
            return true;
    return false;
}

/* A check stays for other ranks' waits, until a line makes its request anew. */
static void say_late_checks(Printer *printer, Value requests) {
    for (const LateCheck *check = printer->late; check < printer->late + printer->late_count; check++)
        for (int64_t i = 0; check->line && i < requests.count; i++) {
            if (requests.items[i] != check->request || !share_a_rank(printer->list, check->line, printer->line))
                continue;
            char *condition = check->line->ranks == printer->line->ranks
                                  ? nullptr
                                  : rank_condition(printer->list, check->line);
            if (condition)
                say(printer, "if (%s) {", condition);
            add_wrapped(&printer->code, condition != nullptr, check->code);
            if (condition)
                say(printer, "}");
            free(condition);
        }
}

/* Takes the code over, which may be NULL. */
static void replace_late_check(Printer *printer, int64_t request, char *code) {
    for (LateCheck *check = printer->late; check < printer->late + printer->late_count; check++)
        if (check->line && check->request == request && share_a_rank(printer->list, check->line, printer->line))
            check->line = nullptr;
    if (!code)
        return;
    RESERVE(printer->late, printer->late_room, printer->late_count + 1);
    printer->late[printer->late_count++] = (LateCheck){request, printer->line, code};
}

void print_mpi_call(Printer *printer) {
    Call *call = &printer->list->calls[printer->line->call]->call;
    const Role role = call->signature->role;
    const bool checked = mpi_is_checked(printer);
    const Value requests =
        role == ROLE_START || role == ROLE_COMPLETE ? call_requests(call, &(int){}) : (Value){};
    bounds_of_new_type(printer, call);
    const Buffers buffers = buffers_of_call(printer, checked);
    char *check = checked ? mpi_check(printer, &buffers) : nullptr,
         *statement = statement_of(printer, call, &buffers);
    if (!are_in_a_row(requests))
        say_gathered(printer, requests, false);
    say_call(printer, statement);
    if (!are_in_a_row(requests))
        say_gathered(printer, requests, true);
    if (role == ROLE_COMPLETE)
        say_late_checks(printer, requests);
    if (call->signature->nonblocking || call->signature->persistent) {
        replace_late_check(printer, call_integer(call, "request", 0), check);
    } else if (check) {
        say(printer, "%s", check);
        free(check);
    }
    free(statement);
}
