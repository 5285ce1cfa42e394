--
-- PostgreSQL database dump
--

\restrict AI6GGKjOxGH2dCpk2k8aJ15cpeyxZ2TluGyTHw9DdaDNHlfmSJJ2ZzRd7XDWPq4

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: curator_archived_lines; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_archived_lines (
    id bigint NOT NULL,
    block bigint NOT NULL,
    "time" bigint NOT NULL,
    src bigint NOT NULL,
    seq bigint NOT NULL
);


--
-- Name: curator_block_activities; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_block_activities (
    activity bigint NOT NULL,
    block bigint NOT NULL,
    level smallint NOT NULL
);


--
-- Name: curator_block_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_block_counts (
    block bigint NOT NULL,
    log bigint NOT NULL,
    service bigint NOT NULL,
    host bigint NOT NULL,
    origin bigint NOT NULL,
    kind smallint NOT NULL,
    level smallint NOT NULL,
    is_rejected smallint NOT NULL,
    has_records smallint NOT NULL,
    events bigint NOT NULL
);


--
-- Name: curator_blocks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_blocks (
    id bigint NOT NULL,
    segment bigint NOT NULL,
    start bigint NOT NULL,
    size bigint NOT NULL,
    digest text NOT NULL COLLATE pg_catalog."C",
    first_time bigint NOT NULL,
    last_time bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL
);


--
-- Name: curator_counters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_counters (
    name text NOT NULL COLLATE pg_catalog."C",
    last bigint NOT NULL
);


--
-- Name: curator_edges; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_edges (
    source bigint NOT NULL,
    relation smallint NOT NULL,
    target bigint NOT NULL,
    variant bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: curator_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_events (
    id bigint NOT NULL,
    "time" bigint NOT NULL,
    received bigint NOT NULL,
    kind smallint NOT NULL,
    level smallint NOT NULL,
    log bigint NOT NULL,
    service bigint NOT NULL,
    host bigint NOT NULL,
    activity bigint NOT NULL,
    origin bigint NOT NULL,
    line bigint NOT NULL,
    src bigint NOT NULL,
    seq bigint NOT NULL,
    continues bigint NOT NULL,
    records bigint NOT NULL,
    size bigint NOT NULL,
    template bigint NOT NULL,
    rejected text NOT NULL COLLATE pg_catalog."C",
    fields text NOT NULL COLLATE pg_catalog."C",
    message text NOT NULL COLLATE pg_catalog."C",
    codec smallint,
    body bytea
);


--
-- Name: curator_graph_sizes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_graph_sizes (
    kinds bigint NOT NULL,
    size bigint NOT NULL
);


--
-- Name: curator_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_links (
    link_key bigint NOT NULL,
    activity bigint NOT NULL,
    "time" bigint NOT NULL
);


--
-- Name: curator_names; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_names (
    key bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    whole text COLLATE pg_catalog."C"
);


--
-- Name: curator_namespaces; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_namespaces (
    prefix bigint NOT NULL,
    iri bigint NOT NULL
);


--
-- Name: curator_parts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_parts (
    event bigint NOT NULL,
    number bigint NOT NULL,
    body bytea NOT NULL
);


--
-- Name: curator_periods; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_periods (
    block bigint NOT NULL,
    earliest bigint NOT NULL,
    latest bigint NOT NULL,
    active bigint NOT NULL
);


--
-- Name: curator_pins; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_pins (
    name bigint NOT NULL
);


--
-- Name: curator_producers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_producers (
    src bigint NOT NULL,
    lines bigint NOT NULL,
    detail text NOT NULL COLLATE pg_catalog."C",
    last_heard bigint,
    is_closed smallint,
    service bigint
);


--
-- Name: curator_receipts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_receipts (
    source text NOT NULL COLLATE pg_catalog."C",
    serial bigint NOT NULL,
    data text NOT NULL COLLATE pg_catalog."C",
    expires bigint
);


--
-- Name: curator_repeaters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_repeaters (
    src bigint NOT NULL
);


--
-- Name: curator_runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_runs (
    step bigint NOT NULL,
    start bigint NOT NULL,
    vertex bigint NOT NULL
);


--
-- Name: curator_segments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_segments (
    id bigint NOT NULL,
    folder text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    log bigint NOT NULL,
    is_provenance smallint NOT NULL,
    events bigint NOT NULL,
    size bigint NOT NULL,
    first_time bigint NOT NULL,
    last_time bigint NOT NULL,
    last_id bigint NOT NULL
);


--
-- Name: curator_sequences; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_sequences (
    src bigint NOT NULL,
    first bigint NOT NULL,
    last bigint NOT NULL
);


--
-- Name: curator_state; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_state (
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C",
    due bigint
);


--
-- Name: curator_statements; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_statements (
    name bigint NOT NULL,
    event bigint NOT NULL
);


--
-- Name: curator_tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_tallies (
    log bigint NOT NULL,
    is_provenance smallint NOT NULL,
    detail text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: curator_terms; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_terms (
    attribute bigint NOT NULL,
    term text NOT NULL COLLATE pg_catalog."C",
    vertex bigint NOT NULL
);


--
-- Name: curator_text_blocks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_text_blocks (
    block bigint NOT NULL,
    is_pending smallint NOT NULL,
    first_time bigint NOT NULL,
    last_time bigint NOT NULL,
    has_provenance smallint NOT NULL
);


--
-- Name: curator_text_filters; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_text_filters (
    key bigint NOT NULL,
    bits bytea NOT NULL
);


--
-- Name: curator_totals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_totals (
    view smallint NOT NULL,
    tier smallint NOT NULL,
    number bigint NOT NULL,
    first_time bigint NOT NULL,
    last_time bigint NOT NULL,
    last_id bigint NOT NULL,
    entries bytea
);


--
-- Name: curator_unfinished; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_unfinished (
    vertex bigint NOT NULL
);


--
-- Name: curator_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: curator_vertices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.curator_vertices (
    key bigint NOT NULL,
    kinds smallint NOT NULL,
    attributes text NOT NULL COLLATE pg_catalog."C",
    first_seen bigint,
    last_seen bigint,
    detail text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: curator_view_attributes; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.curator_view_attributes AS
 SELECT n.name AS vertex,
    a.key AS name,
    COALESCE((x.value ->> 'text'::text), (x.value #>> '{}'::text[])) AS value
   FROM (((public.curator_vertices v
     JOIN public.curator_names n ON ((n.key = v.key)))
     CROSS JOIN LATERAL jsonb_each((regexp_replace(v.attributes, '(?<!\\)((\\\\)*)\\u0000'::text, '\1␀'::text, 'g'::text))::jsonb) a(key, value))
     CROSS JOIN LATERAL jsonb_array_elements(a.value) x(value));


--
-- Name: curator_view_edges; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.curator_view_edges AS
 SELECT e.id,
        CASE e.relation
            WHEN 0 THEN 'wasGeneratedBy'::text
            WHEN 1 THEN 'used'::text
            WHEN 2 THEN 'wasInformedBy'::text
            WHEN 3 THEN 'wasStartedBy'::text
            WHEN 4 THEN 'wasEndedBy'::text
            WHEN 5 THEN 'wasInvalidatedBy'::text
            WHEN 6 THEN 'wasDerivedFrom'::text
            WHEN 7 THEN 'wasAttributedTo'::text
            WHEN 8 THEN 'wasAssociatedWith'::text
            WHEN 9 THEN 'actedOnBehalfOf'::text
            WHEN 10 THEN 'wasInfluencedBy'::text
            WHEN 11 THEN 'hadMember'::text
            WHEN 12 THEN 'alternateOf'::text
            WHEN 13 THEN 'specializationOf'::text
            WHEN 14 THEN 'mentionOf'::text
            ELSE NULL::text
        END AS relation,
    n_source.name AS source,
    n_target.name AS target,
    ((regexp_replace(COALESCE(NULLIF(e.detail, ''::text), '[{}]'::text), '(?<!\\)((\\\\)*)\\u0000'::text, '\1␀'::text, 'g'::text))::jsonb -> 0) AS attributes
   FROM ((public.curator_edges e
     LEFT JOIN public.curator_names n_source ON ((n_source.key = e.source)))
     LEFT JOIN public.curator_names n_target ON ((n_target.key = e.target)));


--
-- Name: curator_view_events; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.curator_view_events AS
 SELECT e.id,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((e."time")::double precision * '00:00:00.000001'::interval)) AS "time",
    e."time" AS microseconds,
        CASE e.level
            WHEN 1 THEN 'TRACE'::text
            WHEN 2 THEN 'DEBUG'::text
            WHEN 3 THEN 'INFO'::text
            WHEN 4 THEN 'WARNING'::text
            WHEN 5 THEN 'ERROR'::text
            WHEN 6 THEN 'CRITICAL'::text
            ELSE NULL::text
        END AS level,
    n_log.name AS log,
    n_service.name AS service,
    n_host.name AS host,
        CASE
            WHEN (substr(n_activity.name, 1, 12) = 'curator:key/'::text) THEN ( SELECT
                    CASE
                        WHEN (count(*) = 1) THEN min(n.name)
                        ELSE NULL::text
                    END AS "case"
               FROM (public.curator_links l
                 JOIN public.curator_names n ON ((n.key = l.activity)))
              WHERE (l.link_key = e.activity))
            ELSE n_activity.name
        END AS activity,
    n_origin.name AS origin,
    NULLIF(e.line, 0) AS line,
    e.message,
    (regexp_replace(COALESCE(NULLIF(e.fields, ''::text), '{}'::text), '(?<!\\)((\\\\)*)\\u0000'::text, '\1␀'::text, 'g'::text))::jsonb AS fields,
    (e.kind <> 0) AS is_provenance,
    NULLIF(e.rejected, ''::text) AS rejected,
    NULLIF(e.continues, 0) AS continues
   FROM (((((public.curator_events e
     LEFT JOIN public.curator_names n_log ON ((n_log.key = e.log)))
     LEFT JOIN public.curator_names n_service ON ((n_service.key = e.service)))
     LEFT JOIN public.curator_names n_host ON ((n_host.key = e.host)))
     LEFT JOIN public.curator_names n_activity ON ((n_activity.key = e.activity)))
     LEFT JOIN public.curator_names n_origin ON ((n_origin.key = e.origin)));


--
-- Name: curator_view_vertices; Type: VIEW; Schema: public; Owner: -
--

CREATE VIEW public.curator_view_vertices AS
 SELECT n.name AS id,
    COALESCE(n.whole, n.name) AS whole_id,
    (((v.kinds)::integer & 1) <> 0) AS is_entity,
    (((v.kinds)::integer & 2) <> 0) AS is_activity,
    (((v.kinds)::integer & 4) <> 0) AS is_agent,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((v.first_seen)::double precision * '00:00:00.000001'::interval)) AS first_seen,
    ('1970-01-01 00:00:00+00'::timestamp with time zone + ((v.last_seen)::double precision * '00:00:00.000001'::interval)) AS last_seen
   FROM (public.curator_vertices v
     JOIN public.curator_names n ON ((n.key = v.key)));


--
-- Data for Name: curator_archived_lines; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_archived_lines (id, block, "time", src, seq) FROM stdin;
17	4	1798712147278000	0	0
18	4	1798712147278000	0	0
\.


--
-- Data for Name: curator_block_activities; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_block_activities (activity, block, level) FROM stdin;
5	2	4
\.


--
-- Data for Name: curator_block_counts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_block_counts (block, log, service, host, origin, kind, level, is_rejected, has_records, events) FROM stdin;
2	31	30	0	32	0	4	0	0	1
4	31	30	0	32	2	0	0	1	2
\.


--
-- Data for Name: curator_blocks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_blocks (id, segment, start, size, digest, first_time, last_time, first_id, last_id) FROM stdin;
2	1	0	218	c2fdf13273bdbd8a9eed4d121ebf7526	1798712147278000	1798712147278000	3	3
4	3	0	696	bf87b25537a1984021d058bbef3d65c8	1798712147278000	1798712147278000	17	18
\.


--
-- Data for Name: curator_counters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_counters (name, last) FROM stdin;
open_producers	0
identity	4865055755705801043
numbered_producers	1
releases	1
moves	4
events	8193
names	39
\.


--
-- Data for Name: curator_edges; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_edges (source, relation, target, variant, id, detail) FROM stdin;
1	8	2	0	973fafa9562ba4a28de971639e8bc95e	
1	1	3	0	02c667abad2a3af95a6d938b0c497a65	
5	8	2	0	064af97342b1eca4a012923f5849f11e	
6	10	3	0	3889e6de4a58e40468bc17d2e2dd6324	
5	3	6	0	33d125f3441ef819a66f1e492afd3a18	
5	1	7	0	73fc3f1db335412a028d81c3f66ac6a9	
8	0	5	2940232370377662880	28cdcdc3497721a00a2562c3044054cd	[{"prov:time":["2026-12-31T10:15:47.289306Z"]},null,null]
8	6	7	0	449a2bf06964447bd80167de57d62421	
1	2	5	0	f827a1d8d7b9aab311ed47c7ccd3cbdf	
9	8	2	0	0ecef4586aae338f75c3e88efcc246ec	
9	3	6	0	5ab4e7909d1ab02a4f4721e1131933f7	
9	1	8	0	9adc412bf2ca1c5da0034c9dd3072d54	
1	2	9	0	340375b07a17f11f9a1d0df3e111e6a7	
10	0	1	2373847178322595941	20f1996e76fb5065d8c451aa00819cbb	[{"prov:time":["2026-12-31T10:15:47.290879Z"]},null,null]
7	6	35	0	d542b1b89af8b8ce0e021463b2c52c7f	
\.


--
-- Data for Name: curator_events; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_events (id, "time", received, kind, level, log, service, host, activity, origin, line, src, seq, continues, records, size, template, rejected, fields, message, codec, body) FROM stdin;
4	1798712147289000	1798712154107024	0	3	31	30	0	5	32	4	0	0	0	0	92	34424078779037			read 12 rows	\N	\N
5	1798712147289000	1798712154107024	1	3	31	30	0	5	32	5	29	3	0	0	214	0				2	\\x28b52ffd2086bd02007404353765393230313238343063663437623330316132636239392d336434652d373031332d616534652d30343632633738623665656320646f6e653d313220746f74616c3d31327d0400c5621eb49665ac6860c4c10a
6	1798712147289000	1798712154107024	1	3	31	30	0	0	32	6	29	4	0	4	1947	0				2	\\x28b52ffd604b06bd05008406353765393230313238343063663437623478223a7b7d2c227261746573403178787830316132636239392d336434652d373031332d616534652d303436326337386236656563323032362d31322d33315431303a31353a34372e3238393330365a344031227d7d7d1a00df640116000f5811044001e8400510de857986098937fc6567a9d5fb85720448e577dcb708155c1405980a7110e52d98c9073b2f189209f6890388e636e171751883c315e5b242ac610420
7	1798712147289000	1798712154107024	1	3	31	30	0	0	32	7	29	5	0	2	411	0				2	\\x28b52ffd604b00a50400a406353765393230313238343063663437623530316132636239392d336434652d373031332d616534652d303436326337386236656563323032362d31322d33315431303a31353a34372e323839363034382d373231312d623035352d3033323732626466393361337d7d7d0d0052b3c0561c78911c604bc4681e6774c81f35c4054c28d8bc936d39b7c5e38a735921d6300210
8	1798712147289000	1798712154107024	1	3	31	30	0	0	32	8	29	6	0	6	1863	0				2	\\x28b52ffd60f705dd08007409353765393230313238343063663437623630316132636239392d336435392d376537392d623235632d32323835633662313636333972656e646572323032362d31322d33315431303a31353a34372e3238393736386f7073686f702d3134382d373231312d623035352d30333237326264663933613334652d373031332d616534652d30343632633738623665656478362278227d7d7d2f202002222004217b07f0144ef906bf03a0d418402f2e81b14f72019eeaec1d86ee96985c637ec916e532a15613883507b802b29b80840d389f41820c006761490c7af1047b06208609a8858986b0bbe0610a70e240f81383c358f2518476ea990cf0fcb02c37ee1b8021f589250d725bb0f16a551fe09cb4c735e7b224d6303810
9	1798712147290000	1798712154107024	1	3	31	30	0	0	32	9	29	7	0	1	349	0				2	\\x28b52ffd600d00350600440b353765393230313238343063663437623730316132636239392d336435392d376537392d623235632d32323835633662313636333974726163656261636b223a225420286d6f737420726563656e742063616c6c206c617374293a5c6e202046696c65205c2274657374732f72656c656173652f73746f7265732e70795c222c206c696e652039372c20696e205f77726974655f6c6f675c6e56616c75654572726f723a206e6f2074656d706c617465227d7d7d05002fc42714911f579ccb0ab1861180
10	1798712147290000	1798712154107024	1	3	31	30	0	0	32	10	29	8	0	2	496	0				2	\\x28b52ffd60a000fd0500c408353765393230313238343063663437623830316132636239392d336435392d376537392d623235632d323238356336623136363339323032362d31322d33315431303a31353a34372e3239303035346661696c656456616c75654572726f72657874223a226e6f2074656d706c61746534382d373231312d623035352d3033323732626466393361337d7d7d100027cbc25631cc9239688190791bc33e9225f4a6c25a0ac451f20c4a8aa39850d47927d0726eb5c715e7b242ac610420
11	1798712147290000	1798712154107024	0	5	31	30	0	9	32	11	0	0	0	0	245	128478624160022			render failed\nTraceback (most recent call last):\n  File "tests/release/stores.py", line 97, in _write_log\n    raise ValueError("no template")\nValueError: no template	\N	\N
12	1798712147290000	1798712154107024	1	3	31	30	0	0	32	16	29	9	0	1	198	0				2	\\x28b52ffd20760d0200f402353765393230313238343063663437623962756e646c726576696577223a7b73657474696e6773223a7b7d7d7d7d7d05002cb333bf97baa2305608308c6005
13	1798712147290000	1798712154107024	1	3	31	30	0	0	32	17	29	10	0	2	322	0				2	\\x28b52ffd20f2ed0300b4053537653932303132383430636634376231307265706f727430316132636239392d336434382d373231312d623035352d303332373262646639336133323032362d31322d33315431303a31353a34372e3239303837395a227d7d7d0b00e89b01d796fcdd187825325ccd40dc0a8099ab8cc1001605b342ac610420
14	1798712147290000	1798712154107024	1	3	31	30	0	0	32	18	29	11	0	1	275	0				2	\\x28b52ffd20c32d0300f40435376539323031323834306366343762313130316132636239392d336434382d373231312d623035352d3033323732626466393361323032362d31322d33315431303a31353a34372e32393039333006002a1477e009b49b5ef8018b835921d6300210
15	1798712147290000	1798712154107024	1	3	31	30	0	0	32	19	0	0	0	0	94	0	not valid JSON at column 9: Expecting property name enclosed in double quotes		@prov: {broken	\N	\N
16	1798712147291000	1798712154107024	1	3	31	30	0	0	32	20	29	12	0	0	199	0				2	\\x28b52ffd2077dd0100240235376539323031323834306366343762313273686f7073686f702d3132323336367d07000f8604e2c5e939e29636629034529815770d230001
19	1798712154900112	1798712154900112	0	3	33	33	34	0	0	0	0	0	0	0	259	-137165035795431		{"sha256":["cbc471ca60092bbe6c631f02bc57399b2da3d1ae491a55a1aa960a4b2e0ac7e8"],"lines":{"57e92012840cf47b":[[1,2]]},"user":"root"}	Forgot 1 vertex, 2 provenance lines and 0 events.	\N	\N
8193	1798712156150281	1798712156162491	2	0	31	0	0	0	39	1	0	0	0	2	255	0		{"curator:format":"provn"}		2	\\x28b52ffd20958d03007405646f63756d656e740a206578203c687474703a2f2f6578616d706c652e6f72672f3e0a203c3e0a28726174657340312c2065783a62616e6b290a282c205b3d2242616e6b224064655d290a656e64446f63756d656e740a0800a14480c5ba3393efd80f016ae516056f4a21633e2839
\.


--
-- Data for Name: curator_graph_sizes; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_graph_sizes (kinds, size) FROM stdin;
2	3
4	1
1	6
-1	15
\.


--
-- Data for Name: curator_links; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_links (link_key, activity, "time") FROM stdin;
\.


--
-- Data for Name: curator_names; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_names (key, name, whole) FROM stdin;
1	01a2cb99-3d48-7211-b055-03272bdf93a3	\N
2	curator:service/shop	\N
3	settings	\N
5	01a2cb99-3d4e-7013-ae4e-0462c78b6eec	\N
6	01a2cb99-3d4e-7013-ae4e-0462c78b6eed	\N
7	rates@1	\N
8	xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxc38c2bf3055c516a98ac5d97f30e7c364e827bc0199e1c3415b794afbe55dcad	xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
9	01a2cb99-3d59-7e79-b25c-2285c6b16639	\N
10	report	\N
11	prov:endTime	\N
12	curator:status	\N
13	prov:label	\N
14	prov:startTime	\N
15	curator:service	\N
16	curator:host	\N
17	prov:type	\N
18	size	\N
19	ratio	\N
20	ok	\N
21	type	\N
22	é	\N
23	curator:parent	\N
24	curator:checkpoint	\N
25	curator:version	\N
26	curator:exception_type	\N
27	curator:exception_text	\N
28	curator:traceback	\N
29	57e92012840cf47b	\N
30	shop	\N
31	default	\N
32	/tmp/curator-release/shop.log	\N
33	curator	\N
34	vm	\N
35	http://example.org/bank	\N
36	curator:file_name	\N
37	http://example.org/	\N
38	ex	\N
39	/tmp/curator-release/bank.provn	\N
\.


--
-- Data for Name: curator_namespaces; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_namespaces (prefix, iri) FROM stdin;
38	37
\.


--
-- Data for Name: curator_parts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_parts (event, number, body) FROM stdin;
\.


--
-- Data for Name: curator_periods; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_periods (block, earliest, latest, active) FROM stdin;
0	1798712147272170	1798712156150281	1798712147290930
\.


--
-- Data for Name: curator_pins; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_pins (name) FROM stdin;
32
29
30
31
33
34
37
38
39
\.


--
-- Data for Name: curator_producers; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_producers (src, lines, detail, last_heard, is_closed, service) FROM stdin;
29	12	{"src":"57e92012840cf47b","first_heard":1798712147278000,"last_heard":1798712147291000,"lines":12,"last_seq":12,"is_closed":true,"heartbeat":null,"pid":22366,"service":"shop","host":"shop-1"}	1798712147291000	1	-128054250626697
\.


--
-- Data for Name: curator_receipts; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_receipts (source, serial, data, expires) FROM stdin;
file:297e1f671382f758375a826b6c69231f	1	{"offset":8444,"digest":"0b5fbdf6c6297ebdfb958cca94d753eb","mark":"7e375dfd334456f1ba906d957a747dcb","path":"/tmp/curator-release/shop.log","chain":"52280563cd99d287","last_kept":8444,"last_time":1798712147291000,"progress":{"lines":20,"open_events":{},"unfinished":{},"named_streams":[""],"leading_word":null,"dbt":{"invocation":null,"nodes":{}},"zones":{"streams":{"":{"shift":0,"last":1798712147291000}}},"held_lines":{},"lower_case_streams":[]},"rest_size":0,"last_line":null,"file":{"inode":10395688,"birth":3606429468,"size":8444,"modified":1798712147291246875},"edit":null}	\N
document:9f614ef93b8cf90a8cee03478f27247853dc6bed4f16e21c8d9fe6db4a4fccdd	1	null	\N
\.


--
-- Data for Name: curator_repeaters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_repeaters (src) FROM stdin;
\.


--
-- Data for Name: curator_runs; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_runs (step, start, vertex) FROM stdin;
3733899319650984701	1798712147272170	1
3951096434669772817	1798712147278511	5
3339506715491361942	1798712147289768	9
\.


--
-- Data for Name: curator_segments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_segments (id, folder, name, log, is_provenance, events, size, first_time, last_time, last_id) FROM stdin;
1	/tmp/curator-release/postgresql/archive	default-20261231T101547Z-7f0d5ed25b3a.ndjson.zst	31	0	1	218	1798712147278000	1798712147278000	3
3	/tmp/curator-release/postgresql/archive	default.provenance-20261231T101547Z-2ea05a49f56c.ndjson.zst	31	1	2	696	1798712147278000	1798712147278000	18
\.


--
-- Data for Name: curator_sequences; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_sequences (src, first, last) FROM stdin;
29	1	12
\.


--
-- Data for Name: curator_state; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_state (key, value, due) FROM stdin;
path:4c71a94a3884c50baea6a15859b56de6	{"latest":1798712147291000}	\N
zones:4c71a94a3884c50baea6a15859b56de6	{"streams":{"":{"shift":0,"last":1798712147291000}}}	\N
restated:e7e5b23bdc28c90be4221b30136fc36e	["09d274367c77cf3a","1798712147278000"]	\N
restated:cde0fb0dec1400c54a0f7e7eafa73624	["1798712147278000","7cd9057e4ee58ff7"]	\N
restated:415f22b2ae09c130d790e490b430f204	["1798712147278000","788f1e236ac9215e"]	\N
restated:b3609947532b61654e073e4f4885e423	["1798712147278000","85ae9a32076f200a"]	\N
restated:e998ed636906cc2c22634b5d99e43d85	["1798712147278000","fc41ae2ce1f889f2"]	\N
restated:a027cbe632730e63f7595306b6369a5a	["08e6aa905e271b27","1798712147278000"]	\N
upkeep:erasures	2	\N
forgotten:cbc471ca60092bbe6c631f02bc57399b	1798712154902939	\N
cursor:pager	{"where":{"level":"WARNING"},"asked":{"level":"WARNING"},"last_id":3,"removals":0,"placing":1798712154974162,"not_before":null}	\N
\.


--
-- Data for Name: curator_statements; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_statements (name, event) FROM stdin;
8	6
7	6
5	6
5	7
1	7
9	8
2	8
6	8
8	8
9	9
9	10
1	10
3	12
10	13
1	13
1	14
1	17
2	17
3	17
5	18
2	18
6	18
7	18
3	18
7	8193
35	8193
\.


--
-- Data for Name: curator_tallies; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_tallies (log, is_provenance, detail) FROM stdin;
33	0	{"size":259,"filtered":0,"oldest":1798712154900112,"removals":[]}
31	0	{"size":337,"filtered":0,"oldest":1798712147289000,"removals":[]}
31	1	{"size":6623,"filtered":0,"oldest":1798712147289000,"removals":[]}
\.


--
-- Data for Name: curator_terms; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_terms (attribute, term, vertex) FROM stdin;
11	2026-12-31T10:15:47.290930Z	1
11	2026-12-31T10:15:47.289604Z	5
11	2026-12-31T10:15:47.290054Z	9
12	ok	1
12	ok	5
12	failed	9
13	nightly	1
13	shop	2
13	fetch	5
13	inputs of nightly	6
13	rates	7
13	render	9
14	2026-12-31T10:15:47.272170Z	1
14	2026-12-31T10:15:47.278511Z	5
14	2026-12-31T10:15:47.289768Z	9
15	shop	1
15	shop	5
15	shop	9
16	shop-1	1
16	shop-1	5
16	shop-1	9
17	prov:SoftwareAgent	2
18	7	3
19	0.5	3
20	true	3
21	prov:Plan	3
22	␀🙂	3
23	01a2cb99-3d48-7211-b055-03272bdf93a3	5
23	01a2cb99-3d48-7211-b055-03272bdf93a3	9
24	true	6
25	1	7
26	ValueError	9
27	no template	9
28	Traceback (most recent call last):\n  File "tests490b11566043eff0	9
36	bank	35
13	Bank	35
36	rates	7
\.


--
-- Data for Name: curator_text_blocks; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_text_blocks (block, is_pending, first_time, last_time, has_provenance) FROM stdin;
-2	0	1798712147278000	1798712147278000	0
-4	0	1798712147278000	1798712147278000	1
0	0	1798712147289000	1798712154900112	1
\.


--
-- Data for Name: curator_text_filters; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_text_filters (key, bits) FROM stdin;
-2	\\x01000008
281474976710654	\\x00000000
562949953421310	\\x41000000
844424930131966	\\x00000044
1125899906842622	\\x00000000
1407374883553278	\\x00000000
1688849860263934	\\x00400040
1970324836974590	\\x00140000
2251799813685246	\\x10000020
2533274790395902	\\x00000000
2814749767106558	\\x00000000
3096224743817214	\\x03805800
3377699720527870	\\x40000001
3659174697238526	\\x00000000
3940649673949182	\\x0004a200
4222124650659838	\\x00000000
4503599627370494	\\x00200400
4785074604081150	\\x00000000
5066549580791806	\\x01400000
5348024557502462	\\x00000000
5629499534213118	\\x80002040
5910974510923774	\\x00000000
6192449487634430	\\x00000000
6473924464345086	\\x04100000
6755399441055742	\\x00000000
7036874417766398	\\x00000000
7318349394477054	\\x00000000
7599824371187710	\\x00000000
7881299347898366	\\x00000000
8162774324609022	\\x00040002
8444249301319678	\\x000000c0
8725724278030334	\\x80200000
9007199254740990	\\x10000800
9288674231451646	\\x48100001
9570149208162302	\\x01000008
9851624184872958	\\x00000000
10133099161583614	\\x00000000
10414574138294270	\\x00000000
10696049115004926	\\x21004180
10977524091715582	\\x00000000
11258999068426238	\\x00000840
11540474045136894	\\x00000000
11821949021847550	\\x00000000
12103423998558206	\\x00000000
12384898975268862	\\x00000000
12666373951979518	\\x40081100
12947848928690174	\\x02000100
13229323905400830	\\x00002080
13510798882111486	\\x80004000
13792273858822142	\\x01500100
14073748835532798	\\x00010000
14355223812243454	\\x00000000
14636698788954110	\\x00000000
14918173765664766	\\x00041000
15199648742375422	\\x00000000
15481123719086078	\\x00000000
15762598695796734	\\x00018000
16044073672507390	\\x010a8000
16325548649218046	\\x00000000
16607023625928702	\\x00008100
16888498602639358	\\x00000000
17169973579350014	\\x04800028
17451448556060670	\\x40100000
17732923532771326	\\x00000000
-4	\\x00000000
281474976710652	\\x00000000
562949953421308	\\x00000000
844424930131964	\\x00000000
1125899906842620	\\x00000000
1407374883553276	\\x00000000
1688849860263932	\\x00000000
1970324836974588	\\x00000000
2251799813685244	\\x00000000
2533274790395900	\\x00000000
2814749767106556	\\x00000000
3096224743817212	\\x00000000
3377699720527868	\\x00000000
3659174697238524	\\x00000000
3940649673949180	\\x00000000
4222124650659836	\\x00000000
4503599627370492	\\x00000000
4785074604081148	\\x00000000
5066549580791804	\\x00000000
5348024557502460	\\x00000000
5629499534213116	\\x00000000
5910974510923772	\\x00000000
6192449487634428	\\x00000000
6473924464345084	\\x00000000
6755399441055740	\\x00000000
7036874417766396	\\x00000000
7318349394477052	\\x00000000
7599824371187708	\\x00000000
7881299347898364	\\x00000000
8162774324609020	\\x00000000
8444249301319676	\\x00000000
8725724278030332	\\x00000000
9007199254740988	\\x00000000
9288674231451644	\\x00000000
9570149208162300	\\x00000000
9851624184872956	\\x00000000
10133099161583612	\\x00000000
10414574138294268	\\x00000000
10696049115004924	\\x00000000
10977524091715580	\\x00000000
11258999068426236	\\x00000000
11540474045136892	\\x00000000
11821949021847548	\\x00000000
12103423998558204	\\x00000000
12384898975268860	\\x00000000
12666373951979516	\\x00000000
12947848928690172	\\x00000000
13229323905400828	\\x00000000
13510798882111484	\\x00000000
13792273858822140	\\x00000000
14073748835532796	\\x00000000
14355223812243452	\\x00000000
14636698788954108	\\x00000000
14918173765664764	\\x00000000
15199648742375420	\\x00000000
15481123719086076	\\x00000000
15762598695796732	\\x00000000
16044073672507388	\\x00000000
16325548649218044	\\x00000000
16607023625928700	\\x00000000
16888498602639356	\\x00000000
17169973579350012	\\x00000000
17451448556060668	\\x00000000
17732923532771324	\\x00000000
0	\\x5fc27a58
281474976710656	\\x044a8042
562949953421312	\\xcf11d02c
844424930131968	\\xafd636b0
1125899906842624	\\x934516a2
1407374883553280	\\x84b15864
1688849860263936	\\xb80e17ab
1970324836974592	\\x2c0d2660
2251799813685248	\\x9ede88eb
2533274790395904	\\x4b6d0761
2814749767106560	\\xb2ae3807
3096224743817216	\\x0ac95e19
3377699720527872	\\x106538c1
3659174697238528	\\x18b92c79
3940649673949184	\\x289d9f18
4222124650659840	\\x5081f587
4503599627370496	\\xac96e0ca
4785074604081152	\\x08d5808c
5066549580791808	\\xf151bce4
5348024557502464	\\x1a49286f
5629499534213120	\\x9e088e66
5910974510923776	\\x73083d91
6192449487634432	\\xe0b2ac42
6473924464345088	\\xdcd1019a
6755399441055744	\\x81c5de08
7036874417766400	\\x6d028261
7318349394477056	\\xac5467e6
7599824371187712	\\x44d144e1
7881299347898368	\\xe5211677
8162774324609024	\\x9dee5abe
8444249301319680	\\x8c7177a3
8725724278030336	\\x81141a26
9007199254740992	\\xfdbc550f
9288674231451648	\\xd1559514
9570149208162304	\\x98a01710
9851624184872960	\\xb00656e8
10133099161583616	\\xa5103228
10414574138294272	\\x49828eb3
10696049115004928	\\x3dc5ed36
10977524091715584	\\x00b13018
11258999068426240	\\x7a7736bc
11540474045136896	\\x5061a847
11821949021847552	\\x3410076e
12103423998558208	\\x17904092
12384898975268864	\\x6b42e95a
12666373951979520	\\x6104a088
12947848928690176	\\x42323961
13229323905400832	\\x32012991
13510798882111488	\\xe5fbb6c8
13792273858822144	\\xb724109b
14073748835532800	\\x18e6f341
14355223812243456	\\xa387d351
14636698788954112	\\x8f287453
14918173765664768	\\xf447c2aa
15199648742375424	\\xbcb2016c
15481123719086080	\\x3c0951ed
15762598695796736	\\x910210ad
16044073672507392	\\x79fae7ed
16325548649218048	\\x74223848
16607023625928704	\\x42746c33
16888498602639360	\\x630914ce
17169973579350016	\\x47e6b294
17451448556060672	\\x7c6a0694
17732923532771328	\\x1029f83d
\.


--
-- Data for Name: curator_totals; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_totals (view, tier, number, first_time, last_time, last_id, entries) FROM stdin;
0	-1	1	1798712147278000	1798712147278000	3	\\x9195961f1e0004000001cf000663eb4e9778b0cf000663eb4e9778b003
1	-1	1	1798712147278000	1798712147278000	3	\\x9195961f1e000400ce6b362b5301cf000663eb4e9778b0cf000663eb4e9778b003
2	-1	1	1798712147278000	1798712147278000	3	\\x9195971f1e000400cf0000103082d5298f0001cf000663eb4e9778b0cf000663eb4e9778b003
0	-1	3	1798712147278000	1798712147278000	18	\\x9195961f1e0200020002cf000663eb4e9778b0cf000663eb4e9778b011
1	-1	3	1798712147278000	1798712147278000	18	\\x9195961f1e020002ce6b362b5302cf000663eb4e9778b0cf000663eb4e9778b011
2	-1	3	1798712147278000	1798712147278000	18	\\x90
0	0	0	1798712147289000	1798712154900112	19	\\x9595961f1e0003000001cf000663eb4e97a3a8cf000663eb4e97a3a80495961f1e010300000acf000663eb4e97a3a8cf000663eb4e97ab780595961f1e0005000001cf000663eb4e97a790cf000663eb4e97a7900b95961f1e0103010001cf000663eb4e97a790cf000663eb4e97a7900f959621210003002201cf000663eb4f0bc690cf000663eb4f0bc69013
1	0	0	1798712147289000	1798712154900112	19	\\x9595961f1e000300ce6b362b5301cf000663eb4e97a3a8cf000663eb4e97a3a80495961f1e010300ce6b362b530acf000663eb4e97a3a8cf000663eb4e97ab780595961f1e000500ce6b362b5301cf000663eb4e97a790cf000663eb4e97a7900b95961f1e010301ce6b362b5301cf000663eb4e97a790cf000663eb4e97a7900f95962121000300ce6b362b5a01cf000663eb4f0bc690cf000663eb4f0bc69013
2	0	0	1798712147289000	1798712154900112	19	\\x9395971f1e000300cf00001f4efafcc29d0001cf000663eb4e97a3a8cf000663eb4e97a3a80495971f1e000500cf000074d9c2c119160001cf000663eb4e97a790cf000663eb4e97a7900b95972121000300d3ffff833fc6c40c190001cf000663eb4f0bc690cf000663eb4f0bc69013
\.


--
-- Data for Name: curator_unfinished; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_unfinished (vertex) FROM stdin;
\.


--
-- Data for Name: curator_version; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_version (version_num) FROM stdin;
0006
\.


--
-- Data for Name: curator_vertices; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.curator_vertices (key, kinds, attributes, first_seen, last_seen, detail) FROM stdin;
1	2	{"prov:endTime":["2026-12-31T10:15:47.290930Z"],"curator:status":["ok"],"prov:label":["nightly"],"prov:startTime":["2026-12-31T10:15:47.272170Z"],"curator:service":["shop"],"curator:host":["shop-1"]}	1798712147278000	1798712147290000	[[1798712147290930,"ok"],null]
2	4	{"prov:label":["shop"],"prov:type":[{"text":"prov:SoftwareAgent","datatype":"xsd:QName","language":null}]}	1798712147278000	1798712147289000	
3	1	{"size":[7],"ratio":[0.5],"ok":[true],"type":[{"text":"prov:Plan","datatype":"xsd:QName","language":null}],"é":["\\u0000🙂"]}	1798712147278000	1798712147290000	[null,[["entity",""],["entity","review"]]]
5	2	{"prov:endTime":["2026-12-31T10:15:47.289604Z"],"curator:status":["ok"],"prov:label":["fetch"],"prov:startTime":["2026-12-31T10:15:47.278511Z"],"curator:service":["shop"],"curator:host":["shop-1"],"curator:parent":["01a2cb99-3d48-7211-b055-03272bdf93a3"]}	1798712147278000	1798712147289000	[[1798712147289604,"ok"],null]
6	1	{"prov:label":["inputs of nightly"],"curator:checkpoint":[true]}	1798712147278000	1798712147289000	
8	1	{}	1798712147289000	1798712147289000	
9	2	{"prov:endTime":["2026-12-31T10:15:47.290054Z"],"curator:status":["failed"],"curator:exception_type":["ValueError"],"curator:exception_text":["no template"],"curator:traceback":["Traceback (most recent call last):\\n  File \\"tests/release/stores.py\\", line 97, in _write_log\\nValueError: no template"],"prov:label":["render"],"prov:startTime":["2026-12-31T10:15:47.289768Z"],"curator:service":["shop"],"curator:host":["shop-1"],"curator:parent":["01a2cb99-3d48-7211-b055-03272bdf93a3"]}	1798712147289000	1798712147290000	[[1798712147290054,"failed"],null]
10	1	{}	1798712147290000	1798712147290000	
7	1	{"prov:label":["rates"],"curator:version":["1"]}	1798712147278000	1798712156150281	
35	1	{"prov:label":[{"text":"Bank","datatype":null,"language":"de"}]}	1798712156150281	1798712156150281	
\.


--
-- Name: curator_archived_lines curator_archived_lines_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_archived_lines
    ADD CONSTRAINT curator_archived_lines_pkey PRIMARY KEY (id);


--
-- Name: curator_block_activities curator_block_activities_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_block_activities
    ADD CONSTRAINT curator_block_activities_pkey PRIMARY KEY (activity, block);


--
-- Name: curator_block_counts curator_block_counts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_block_counts
    ADD CONSTRAINT curator_block_counts_pkey PRIMARY KEY (block, log, service, host, origin, kind, level, is_rejected, has_records);


--
-- Name: curator_blocks curator_blocks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_blocks
    ADD CONSTRAINT curator_blocks_pkey PRIMARY KEY (id);


--
-- Name: curator_counters curator_counters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_counters
    ADD CONSTRAINT curator_counters_pkey PRIMARY KEY (name);


--
-- Name: curator_edges curator_edges_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_edges
    ADD CONSTRAINT curator_edges_pkey PRIMARY KEY (source, relation, target, variant);


--
-- Name: curator_events curator_events_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_events
    ADD CONSTRAINT curator_events_pkey PRIMARY KEY (id);


--
-- Name: curator_graph_sizes curator_graph_sizes_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_graph_sizes
    ADD CONSTRAINT curator_graph_sizes_pkey PRIMARY KEY (kinds);


--
-- Name: curator_links curator_links_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_links
    ADD CONSTRAINT curator_links_pkey PRIMARY KEY (link_key, activity);


--
-- Name: curator_names curator_names_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_names
    ADD CONSTRAINT curator_names_pkey PRIMARY KEY (key);


--
-- Name: curator_namespaces curator_namespaces_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_namespaces
    ADD CONSTRAINT curator_namespaces_pkey PRIMARY KEY (prefix, iri);


--
-- Name: curator_parts curator_parts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_parts
    ADD CONSTRAINT curator_parts_pkey PRIMARY KEY (event, number);


--
-- Name: curator_periods curator_periods_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_periods
    ADD CONSTRAINT curator_periods_pkey PRIMARY KEY (block);


--
-- Name: curator_pins curator_pins_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_pins
    ADD CONSTRAINT curator_pins_pkey PRIMARY KEY (name);


--
-- Name: curator_producers curator_producers_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_producers
    ADD CONSTRAINT curator_producers_pkey PRIMARY KEY (src);


--
-- Name: curator_receipts curator_receipts_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_receipts
    ADD CONSTRAINT curator_receipts_pkey PRIMARY KEY (source, serial);


--
-- Name: curator_repeaters curator_repeaters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_repeaters
    ADD CONSTRAINT curator_repeaters_pkey PRIMARY KEY (src);


--
-- Name: curator_runs curator_runs_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_runs
    ADD CONSTRAINT curator_runs_pkey PRIMARY KEY (step, start, vertex);


--
-- Name: curator_segments curator_segments_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_segments
    ADD CONSTRAINT curator_segments_pkey PRIMARY KEY (id);


--
-- Name: curator_sequences curator_sequences_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_sequences
    ADD CONSTRAINT curator_sequences_pkey PRIMARY KEY (src, first);


--
-- Name: curator_state curator_state_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_state
    ADD CONSTRAINT curator_state_pkey PRIMARY KEY (key);


--
-- Name: curator_statements curator_statements_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_statements
    ADD CONSTRAINT curator_statements_pkey PRIMARY KEY (name, event);


--
-- Name: curator_tallies curator_tallies_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_tallies
    ADD CONSTRAINT curator_tallies_pkey PRIMARY KEY (log, is_provenance);


--
-- Name: curator_terms curator_terms_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_terms
    ADD CONSTRAINT curator_terms_pkey PRIMARY KEY (attribute, term, vertex);


--
-- Name: curator_text_blocks curator_text_blocks_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_text_blocks
    ADD CONSTRAINT curator_text_blocks_pkey PRIMARY KEY (block);


--
-- Name: curator_text_filters curator_text_filters_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_text_filters
    ADD CONSTRAINT curator_text_filters_pkey PRIMARY KEY (key);


--
-- Name: curator_totals curator_totals_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_totals
    ADD CONSTRAINT curator_totals_pkey PRIMARY KEY (view, tier, number);


--
-- Name: curator_unfinished curator_unfinished_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_unfinished
    ADD CONSTRAINT curator_unfinished_pkey PRIMARY KEY (vertex);


--
-- Name: curator_version curator_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_version
    ADD CONSTRAINT curator_version_pkey PRIMARY KEY (version_num);


--
-- Name: curator_vertices curator_vertices_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.curator_vertices
    ADD CONSTRAINT curator_vertices_pkey PRIMARY KEY (key);


--
-- Name: curator_archived_lines_block; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_archived_lines_block ON public.curator_archived_lines USING btree (block);


--
-- Name: curator_block_activities_block; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_block_activities_block ON public.curator_block_activities USING btree (block);


--
-- Name: curator_blocks_last_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_blocks_last_id ON public.curator_blocks USING btree (last_id);


--
-- Name: curator_blocks_segment; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_blocks_segment ON public.curator_blocks USING btree (segment);


--
-- Name: curator_edges_target; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_edges_target ON public.curator_edges USING btree (target, relation);


--
-- Name: curator_events_activity; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_events_activity ON public.curator_events USING btree (activity) WHERE (activity <> 0);


--
-- Name: curator_events_continues; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_events_continues ON public.curator_events USING btree (continues) WHERE (continues <> 0);


--
-- Name: curator_events_rejected; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_events_rejected ON public.curator_events USING btree ("time") WHERE (rejected <> ''::text);


--
-- Name: curator_events_time; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_events_time ON public.curator_events USING btree ("time", id);


--
-- Name: curator_links_activity; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_links_activity ON public.curator_links USING btree (activity);


--
-- Name: curator_names_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX curator_names_name ON public.curator_names USING btree (name);


--
-- Name: curator_periods_active; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_periods_active ON public.curator_periods USING btree (active);


--
-- Name: curator_periods_earliest; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_periods_earliest ON public.curator_periods USING btree (earliest);


--
-- Name: curator_periods_latest; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_periods_latest ON public.curator_periods USING btree (latest);


--
-- Name: curator_producers_closed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_producers_closed ON public.curator_producers USING btree (is_closed, last_heard);


--
-- Name: curator_producers_heard; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_producers_heard ON public.curator_producers USING btree (last_heard);


--
-- Name: curator_producers_service; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_producers_service ON public.curator_producers USING btree (service, last_heard);


--
-- Name: curator_receipts_expires; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_receipts_expires ON public.curator_receipts USING btree (expires);


--
-- Name: curator_sequences_first; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_sequences_first ON public.curator_sequences USING btree (first);


--
-- Name: curator_state_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX curator_state_due ON public.curator_state USING btree (due);


--
-- PostgreSQL database dump complete
--

\unrestrict AI6GGKjOxGH2dCpk2k8aJ15cpeyxZ2TluGyTHw9DdaDNHlfmSJJ2ZzRd7XDWPq4

