/*M!999999\- enable the sandbox mode */ 
-- MariaDB dump 10.19  Distrib 10.11.19-MariaDB, for debian-linux-gnu (x86_64)
--
-- Host: 127.0.0.1    Database: store_84dcd15d
-- ------------------------------------------------------
-- Server version	10.11.19-MariaDB-0+deb12u1

/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;

--
-- Table structure for table `curator_archived_lines`
--

DROP TABLE IF EXISTS `curator_archived_lines`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_archived_lines` (
  `id` bigint(20) NOT NULL,
  `block` bigint(20) NOT NULL,
  `time` bigint(20) NOT NULL,
  `src` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `curator_archived_lines_block` (`block`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_archived_lines`
--

LOCK TABLES `curator_archived_lines` WRITE;
/*!40000 ALTER TABLE `curator_archived_lines` DISABLE KEYS */;
INSERT INTO `curator_archived_lines` VALUES
(17,4,1798712147278000,0,0),
(18,4,1798712147278000,0,0);
/*!40000 ALTER TABLE `curator_archived_lines` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_block_activities`
--

DROP TABLE IF EXISTS `curator_block_activities`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_block_activities` (
  `activity` bigint(20) NOT NULL,
  `block` bigint(20) NOT NULL,
  `level` smallint(6) NOT NULL,
  PRIMARY KEY (`activity`,`block`),
  KEY `curator_block_activities_block` (`block`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_block_activities`
--

LOCK TABLES `curator_block_activities` WRITE;
/*!40000 ALTER TABLE `curator_block_activities` DISABLE KEYS */;
INSERT INTO `curator_block_activities` VALUES
(5,2,4);
/*!40000 ALTER TABLE `curator_block_activities` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_block_counts`
--

DROP TABLE IF EXISTS `curator_block_counts`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_block_counts` (
  `block` bigint(20) NOT NULL,
  `log` bigint(20) NOT NULL,
  `service` bigint(20) NOT NULL,
  `host` bigint(20) NOT NULL,
  `origin` bigint(20) NOT NULL,
  `kind` smallint(6) NOT NULL,
  `level` smallint(6) NOT NULL,
  `is_rejected` smallint(6) NOT NULL,
  `has_records` smallint(6) NOT NULL,
  `events` bigint(20) NOT NULL,
  PRIMARY KEY (`block`,`log`,`service`,`host`,`origin`,`kind`,`level`,`is_rejected`,`has_records`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_block_counts`
--

LOCK TABLES `curator_block_counts` WRITE;
/*!40000 ALTER TABLE `curator_block_counts` DISABLE KEYS */;
INSERT INTO `curator_block_counts` VALUES
(2,31,29,0,32,0,4,0,0,1),
(4,31,29,0,32,2,0,0,1,2);
/*!40000 ALTER TABLE `curator_block_counts` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_blocks`
--

DROP TABLE IF EXISTS `curator_blocks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_blocks` (
  `id` bigint(20) NOT NULL,
  `segment` bigint(20) NOT NULL,
  `start` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `digest` varchar(400) NOT NULL,
  `first_time` bigint(20) NOT NULL,
  `last_time` bigint(20) NOT NULL,
  `first_id` bigint(20) NOT NULL,
  `last_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `curator_blocks_segment` (`segment`),
  KEY `curator_blocks_last_id` (`last_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_blocks`
--

LOCK TABLES `curator_blocks` WRITE;
/*!40000 ALTER TABLE `curator_blocks` DISABLE KEYS */;
INSERT INTO `curator_blocks` VALUES
(2,1,0,219,'cfed70b06bfc1b68e7ad054b56766e8f',1798712147278000,1798712147278000,3,3),
(4,3,0,697,'6fefe4a29f8b2b5128220410f600b09c',1798712147278000,1798712147278000,17,18);
/*!40000 ALTER TABLE `curator_blocks` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_counters`
--

DROP TABLE IF EXISTS `curator_counters`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_counters` (
  `name` varchar(400) NOT NULL,
  `last` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_counters`
--

LOCK TABLES `curator_counters` WRITE;
/*!40000 ALTER TABLE `curator_counters` DISABLE KEYS */;
INSERT INTO `curator_counters` VALUES
('events',8193),
('identity',7502434912410545545),
('moves',4),
('names',39),
('numbered_producers',1),
('open_producers',0),
('releases',1);
/*!40000 ALTER TABLE `curator_counters` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_edges`
--

DROP TABLE IF EXISTS `curator_edges`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_edges` (
  `source` bigint(20) NOT NULL,
  `relation` smallint(6) NOT NULL,
  `target` bigint(20) NOT NULL,
  `variant` bigint(20) NOT NULL,
  `id` varchar(400) NOT NULL,
  `detail` longtext NOT NULL,
  PRIMARY KEY (`source`,`relation`,`target`,`variant`),
  KEY `curator_edges_target` (`target`,`relation`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_edges`
--

LOCK TABLES `curator_edges` WRITE;
/*!40000 ALTER TABLE `curator_edges` DISABLE KEYS */;
INSERT INTO `curator_edges` VALUES
(1,1,3,0,'02c667abad2a3af95a6d938b0c497a65',''),
(1,2,5,0,'f827a1d8d7b9aab311ed47c7ccd3cbdf',''),
(1,2,9,0,'340375b07a17f11f9a1d0df3e111e6a7',''),
(1,8,2,0,'973fafa9562ba4a28de971639e8bc95e',''),
(5,1,7,0,'73fc3f1db335412a028d81c3f66ac6a9',''),
(5,3,6,0,'33d125f3441ef819a66f1e492afd3a18',''),
(5,8,2,0,'064af97342b1eca4a012923f5849f11e',''),
(6,10,3,0,'3889e6de4a58e40468bc17d2e2dd6324',''),
(7,6,35,0,'d542b1b89af8b8ce0e021463b2c52c7f',''),
(8,0,5,2940232370377662880,'28cdcdc3497721a00a2562c3044054cd','[{\"prov:time\":[\"2026-12-31T10:15:47.289306Z\"]},null,null]'),
(8,6,7,0,'449a2bf06964447bd80167de57d62421',''),
(9,1,8,0,'9adc412bf2ca1c5da0034c9dd3072d54',''),
(9,3,6,0,'5ab4e7909d1ab02a4f4721e1131933f7',''),
(9,8,2,0,'0ecef4586aae338f75c3e88efcc246ec',''),
(10,0,1,2373847178322595941,'20f1996e76fb5065d8c451aa00819cbb','[{\"prov:time\":[\"2026-12-31T10:15:47.290879Z\"]},null,null]');
/*!40000 ALTER TABLE `curator_edges` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_events`
--

DROP TABLE IF EXISTS `curator_events`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_events` (
  `id` bigint(20) NOT NULL,
  `time` bigint(20) NOT NULL,
  `received` bigint(20) NOT NULL,
  `kind` smallint(6) NOT NULL,
  `level` smallint(6) NOT NULL,
  `log` bigint(20) NOT NULL,
  `service` bigint(20) NOT NULL,
  `host` bigint(20) NOT NULL,
  `activity` bigint(20) NOT NULL,
  `origin` bigint(20) NOT NULL,
  `line` bigint(20) NOT NULL,
  `src` bigint(20) NOT NULL,
  `seq` bigint(20) NOT NULL,
  `continues` bigint(20) NOT NULL,
  `records` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `template` bigint(20) NOT NULL,
  `rejected` longtext NOT NULL,
  `fields` longtext NOT NULL,
  `message` longtext NOT NULL,
  `codec` smallint(6) DEFAULT NULL,
  `body` longblob DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `curator_events_rejected` (`rejected`(1)),
  KEY `curator_events_time` (`time`,`id`),
  KEY `curator_events_activity` (`activity`),
  KEY `curator_events_continues` (`continues`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_events`
--

LOCK TABLES `curator_events` WRITE;
/*!40000 ALTER TABLE `curator_events` DISABLE KEYS */;
INSERT INTO `curator_events` VALUES
(4,1798712147289000,1798712162468664,0,3,31,29,0,5,32,4,0,0,0,0,92,34424078779037,'','','read 12 rows',NULL,NULL),
(5,1798712147289000,1798712162468664,1,3,31,29,0,5,32,5,30,3,0,0,214,0,'','','',2,0x28B52FFD2086BD02007404353765393230313238343063663437623330316132636239392D336434652D373031332D616534652D30343632633738623665656320646F6E653D313220746F74616C3D31327D0400C5621EB49665AC6860C4C10A),
(6,1798712147289000,1798712162468664,1,3,31,29,0,0,32,6,30,4,0,4,1947,0,'','','',2,0x28B52FFD604B06BD05008406353765393230313238343063663437623478223A7B7D2C227261746573403178787830316132636239392D336434652D373031332D616534652D303436326337386236656563323032362D31322D33315431303A31353A34372E3238393330365A344031227D7D7D1A00DF640116000F5811044001E8400510DE857986098937FC6567A9D5FB85720448E577DCB708155C1405980A7110E52D98C9073B2F189209F6890388E636E171751883C315E5B242AC610420),
(7,1798712147289000,1798712162468664,1,3,31,29,0,0,32,7,30,5,0,2,411,0,'','','',2,0x28B52FFD604B00A50400A406353765393230313238343063663437623530316132636239392D336434652D373031332D616534652D303436326337386236656563323032362D31322D33315431303A31353A34372E323839363034382D373231312D623035352D3033323732626466393361337D7D7D0D0052B3C0561C78911C604BC4681E6774C81F35C4054C28D8BC936D39B7C5E38A735921D6300210),
(8,1798712147289000,1798712162468664,1,3,31,29,0,0,32,8,30,6,0,6,1863,0,'','','',2,0x28B52FFD60F705DD08007409353765393230313238343063663437623630316132636239392D336435392D376537392D623235632D32323835633662313636333972656E646572323032362D31322D33315431303A31353A34372E3238393736386F7073686F702D3134382D373231312D623035352D30333237326264663933613334652D373031332D616534652D30343632633738623665656478362278227D7D7D2F202002222004217B07F0144EF906BF03A0D418402F2E81B14F72019EEAEC1D86EE96985C637EC916E532A15613883507B802B29B80840D389F41820C006761490C7AF1047B06208609A8858986B0BBE0610A70E240F81383C358F2518476EA990CF0FCB02C37EE1B8021F589250D725BB0F16A551FE09CB4C735E7B224D6303810),
(9,1798712147290000,1798712162468664,1,3,31,29,0,0,32,9,30,7,0,1,349,0,'','','',2,0x28B52FFD600D00350600440B353765393230313238343063663437623730316132636239392D336435392D376537392D623235632D32323835633662313636333974726163656261636B223A225420286D6F737420726563656E742063616C6C206C617374293A5C6E202046696C65205C2274657374732F72656C656173652F73746F7265732E70795C222C206C696E652039372C20696E205F77726974655F6C6F675C6E56616C75654572726F723A206E6F2074656D706C617465227D7D7D05002FC42714911F579CCB0AB1861180),
(10,1798712147290000,1798712162468664,1,3,31,29,0,0,32,10,30,8,0,2,496,0,'','','',2,0x28B52FFD60A000FD0500C408353765393230313238343063663437623830316132636239392D336435392D376537392D623235632D323238356336623136363339323032362D31322D33315431303A31353A34372E3239303035346661696C656456616C75654572726F72657874223A226E6F2074656D706C61746534382D373231312D623035352D3033323732626466393361337D7D7D100027CBC25631CC9239688190791BC33E9225F4A6C25A0AC451F20C4A8AA39850D47927D0726EB5C715E7B242AC610420),
(11,1798712147290000,1798712162468664,0,5,31,29,0,9,32,11,0,0,0,0,245,128478624160022,'','','render failed\nTraceback (most recent call last):\n  File \"tests/release/stores.py\", line 97, in _write_log\n    raise ValueError(\"no template\")\nValueError: no template',NULL,NULL),
(12,1798712147290000,1798712162468664,1,3,31,29,0,0,32,16,30,9,0,1,198,0,'','','',2,0x28B52FFD20760D0200F402353765393230313238343063663437623962756E646C726576696577223A7B73657474696E6773223A7B7D7D7D7D7D05002CB333BF97BAA2305608308C6005),
(13,1798712147290000,1798712162468664,1,3,31,29,0,0,32,17,30,10,0,2,322,0,'','','',2,0x28B52FFD20F2ED0300B4053537653932303132383430636634376231307265706F727430316132636239392D336434382D373231312D623035352D303332373262646639336133323032362D31322D33315431303A31353A34372E3239303837395A227D7D7D0B00E89B01D796FCDD187825325CCD40DC0A8099AB8CC1001605B342AC610420),
(14,1798712147290000,1798712162468664,1,3,31,29,0,0,32,18,30,11,0,1,275,0,'','','',2,0x28B52FFD20C32D0300F40435376539323031323834306366343762313130316132636239392D336434382D373231312D623035352D3033323732626466393361323032362D31322D33315431303A31353A34372E32393039333006002A1477E009B49B5EF8018B835921D6300210),
(15,1798712147290000,1798712162468664,1,3,31,29,0,0,32,19,0,0,0,0,94,0,'not valid JSON at column 9: Expecting property name enclosed in double quotes','','@prov: {broken',NULL,NULL),
(16,1798712147291000,1798712162468664,1,3,31,29,0,0,32,20,30,12,0,0,199,0,'','','',2,0x28B52FFD2077DD0100240235376539323031323834306366343762313273686F7073686F702D3132323336367D07000F8604E2C5E939E29636629034529815770D230001),
(19,1798712163144993,1798712163144993,0,3,34,34,33,0,0,0,0,0,0,0,259,-137165035795431,'','{\"sha256\":[\"cbc471ca60092bbe6c631f02bc57399b2da3d1ae491a55a1aa960a4b2e0ac7e8\"],\"lines\":{\"57e92012840cf47b\":[[1,2]]},\"user\":\"root\"}','Forgot 1 vertex, 2 provenance lines and 0 events.',NULL,NULL),
(8193,1798712164425540,1798712164437592,2,0,31,0,0,0,39,1,0,0,0,2,255,0,'','{\"curator:format\":\"provn\"}','',2,0x28B52FFD20958D03007405646F63756D656E740A206578203C687474703A2F2F6578616D706C652E6F72672F3E0A203C3E0A28726174657340312C2065783A62616E6B290A282C205B3D2242616E6B224064655D290A656E64446F63756D656E740A0800A14480C5BA3393EFD80F016AE516056F4A21633E2839);
/*!40000 ALTER TABLE `curator_events` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_graph_sizes`
--

DROP TABLE IF EXISTS `curator_graph_sizes`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_graph_sizes` (
  `kinds` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  PRIMARY KEY (`kinds`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_graph_sizes`
--

LOCK TABLES `curator_graph_sizes` WRITE;
/*!40000 ALTER TABLE `curator_graph_sizes` DISABLE KEYS */;
INSERT INTO `curator_graph_sizes` VALUES
(-1,15),
(1,6),
(2,3),
(4,1);
/*!40000 ALTER TABLE `curator_graph_sizes` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_links`
--

DROP TABLE IF EXISTS `curator_links`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_links` (
  `link_key` bigint(20) NOT NULL,
  `activity` bigint(20) NOT NULL,
  `time` bigint(20) NOT NULL,
  PRIMARY KEY (`link_key`,`activity`),
  KEY `curator_links_activity` (`activity`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_links`
--

LOCK TABLES `curator_links` WRITE;
/*!40000 ALTER TABLE `curator_links` DISABLE KEYS */;
/*!40000 ALTER TABLE `curator_links` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_names`
--

DROP TABLE IF EXISTS `curator_names`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_names` (
  `key` bigint(20) NOT NULL,
  `name` varchar(400) NOT NULL,
  `whole` longtext DEFAULT NULL,
  PRIMARY KEY (`key`),
  UNIQUE KEY `curator_names_name` (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_names`
--

LOCK TABLES `curator_names` WRITE;
/*!40000 ALTER TABLE `curator_names` DISABLE KEYS */;
INSERT INTO `curator_names` VALUES
(1,'01a2cb99-3d48-7211-b055-03272bdf93a3',NULL),
(2,'curator:service/shop',NULL),
(3,'settings',NULL),
(5,'01a2cb99-3d4e-7013-ae4e-0462c78b6eec',NULL),
(6,'01a2cb99-3d4e-7013-ae4e-0462c78b6eed',NULL),
(7,'rates@1',NULL),
(8,'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxc38c2bf3055c516a98ac5d97f30e7c364e827bc0199e1c3415b794afbe55dcad','xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'),
(9,'01a2cb99-3d59-7e79-b25c-2285c6b16639',NULL),
(10,'report',NULL),
(11,'prov:endTime',NULL),
(12,'curator:status',NULL),
(13,'prov:label',NULL),
(14,'prov:startTime',NULL),
(15,'curator:service',NULL),
(16,'curator:host',NULL),
(17,'prov:type',NULL),
(18,'size',NULL),
(19,'ratio',NULL),
(20,'ok',NULL),
(21,'type',NULL),
(22,'é',NULL),
(23,'curator:parent',NULL),
(24,'curator:checkpoint',NULL),
(25,'curator:version',NULL),
(26,'curator:exception_type',NULL),
(27,'curator:exception_text',NULL),
(28,'curator:traceback',NULL),
(29,'shop',NULL),
(30,'57e92012840cf47b',NULL),
(31,'default',NULL),
(32,'/tmp/curator-release/shop.log',NULL),
(33,'vm',NULL),
(34,'curator',NULL),
(35,'http://example.org/bank',NULL),
(36,'curator:file_name',NULL),
(37,'http://example.org/',NULL),
(38,'ex',NULL),
(39,'/tmp/curator-release/bank.provn',NULL);
/*!40000 ALTER TABLE `curator_names` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_namespaces`
--

DROP TABLE IF EXISTS `curator_namespaces`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_namespaces` (
  `prefix` bigint(20) NOT NULL,
  `iri` bigint(20) NOT NULL,
  PRIMARY KEY (`prefix`,`iri`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_namespaces`
--

LOCK TABLES `curator_namespaces` WRITE;
/*!40000 ALTER TABLE `curator_namespaces` DISABLE KEYS */;
INSERT INTO `curator_namespaces` VALUES
(38,37);
/*!40000 ALTER TABLE `curator_namespaces` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_parts`
--

DROP TABLE IF EXISTS `curator_parts`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_parts` (
  `event` bigint(20) NOT NULL,
  `number` bigint(20) NOT NULL,
  `body` longblob NOT NULL,
  PRIMARY KEY (`event`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_parts`
--

LOCK TABLES `curator_parts` WRITE;
/*!40000 ALTER TABLE `curator_parts` DISABLE KEYS */;
/*!40000 ALTER TABLE `curator_parts` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_periods`
--

DROP TABLE IF EXISTS `curator_periods`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_periods` (
  `block` bigint(20) NOT NULL,
  `earliest` bigint(20) NOT NULL,
  `latest` bigint(20) NOT NULL,
  `active` bigint(20) NOT NULL,
  PRIMARY KEY (`block`),
  KEY `curator_periods_active` (`active`),
  KEY `curator_periods_latest` (`latest`),
  KEY `curator_periods_earliest` (`earliest`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_periods`
--

LOCK TABLES `curator_periods` WRITE;
/*!40000 ALTER TABLE `curator_periods` DISABLE KEYS */;
INSERT INTO `curator_periods` VALUES
(0,1798712147272170,1798712164425540,1798712147290930);
/*!40000 ALTER TABLE `curator_periods` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_pins`
--

DROP TABLE IF EXISTS `curator_pins`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_pins` (
  `name` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_pins`
--

LOCK TABLES `curator_pins` WRITE;
/*!40000 ALTER TABLE `curator_pins` DISABLE KEYS */;
INSERT INTO `curator_pins` VALUES
(29),
(30),
(31),
(32),
(33),
(34),
(37),
(38),
(39);
/*!40000 ALTER TABLE `curator_pins` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_producers`
--

DROP TABLE IF EXISTS `curator_producers`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_producers` (
  `src` bigint(20) NOT NULL,
  `lines` bigint(20) NOT NULL,
  `detail` longtext NOT NULL,
  `last_heard` bigint(20) DEFAULT NULL,
  `is_closed` smallint(6) DEFAULT NULL,
  `service` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`src`),
  KEY `curator_producers_closed` (`is_closed`,`last_heard`),
  KEY `curator_producers_service` (`service`,`last_heard`),
  KEY `curator_producers_heard` (`last_heard`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_producers`
--

LOCK TABLES `curator_producers` WRITE;
/*!40000 ALTER TABLE `curator_producers` DISABLE KEYS */;
INSERT INTO `curator_producers` VALUES
(30,12,'{\"src\":\"57e92012840cf47b\",\"first_heard\":1798712147278000,\"last_heard\":1798712147291000,\"lines\":12,\"last_seq\":12,\"is_closed\":true,\"heartbeat\":null,\"pid\":22366,\"service\":\"shop\",\"host\":\"shop-1\"}',1798712147291000,1,-128054250626697);
/*!40000 ALTER TABLE `curator_producers` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_receipts`
--

DROP TABLE IF EXISTS `curator_receipts`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_receipts` (
  `source` varchar(400) NOT NULL,
  `serial` bigint(20) NOT NULL,
  `data` longtext NOT NULL,
  `expires` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`source`,`serial`),
  KEY `curator_receipts_expires` (`expires`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_receipts`
--

LOCK TABLES `curator_receipts` WRITE;
/*!40000 ALTER TABLE `curator_receipts` DISABLE KEYS */;
INSERT INTO `curator_receipts` VALUES
('document:9f614ef93b8cf90a8cee03478f27247853dc6bed4f16e21c8d9fe6db4a4fccdd',1,'null',NULL),
('file:297e1f671382f758375a826b6c69231f',1,'{\"offset\":8444,\"digest\":\"0b5fbdf6c6297ebdfb958cca94d753eb\",\"mark\":\"7e375dfd334456f1ba906d957a747dcb\",\"path\":\"/tmp/curator-release/shop.log\",\"chain\":\"9c8622d59c5405cc\",\"last_kept\":8444,\"last_time\":1798712147291000,\"progress\":{\"lines\":20,\"open_events\":{},\"unfinished\":{},\"named_streams\":[\"\"],\"leading_word\":null,\"dbt\":{\"invocation\":null,\"nodes\":{}},\"zones\":{\"streams\":{\"\":{\"shift\":0,\"last\":1798712147291000}}},\"held_lines\":{},\"lower_case_streams\":[]},\"rest_size\":0,\"last_line\":null,\"file\":{\"inode\":10395688,\"birth\":3606429468,\"size\":8444,\"modified\":1798712147291246875},\"edit\":null}',NULL);
/*!40000 ALTER TABLE `curator_receipts` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_repeaters`
--

DROP TABLE IF EXISTS `curator_repeaters`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_repeaters` (
  `src` bigint(20) NOT NULL,
  PRIMARY KEY (`src`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_repeaters`
--

LOCK TABLES `curator_repeaters` WRITE;
/*!40000 ALTER TABLE `curator_repeaters` DISABLE KEYS */;
/*!40000 ALTER TABLE `curator_repeaters` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_runs`
--

DROP TABLE IF EXISTS `curator_runs`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_runs` (
  `step` bigint(20) NOT NULL,
  `start` bigint(20) NOT NULL,
  `vertex` bigint(20) NOT NULL,
  PRIMARY KEY (`step`,`start`,`vertex`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_runs`
--

LOCK TABLES `curator_runs` WRITE;
/*!40000 ALTER TABLE `curator_runs` DISABLE KEYS */;
INSERT INTO `curator_runs` VALUES
(3339506715491361942,1798712147289768,9),
(3733899319650984701,1798712147272170,1),
(3951096434669772817,1798712147278511,5);
/*!40000 ALTER TABLE `curator_runs` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_segments`
--

DROP TABLE IF EXISTS `curator_segments`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_segments` (
  `id` bigint(20) NOT NULL,
  `folder` longtext NOT NULL,
  `name` longtext NOT NULL,
  `log` bigint(20) NOT NULL,
  `is_provenance` smallint(6) NOT NULL,
  `events` bigint(20) NOT NULL,
  `size` bigint(20) NOT NULL,
  `first_time` bigint(20) NOT NULL,
  `last_time` bigint(20) NOT NULL,
  `last_id` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_segments`
--

LOCK TABLES `curator_segments` WRITE;
/*!40000 ALTER TABLE `curator_segments` DISABLE KEYS */;
INSERT INTO `curator_segments` VALUES
(1,'/tmp/curator-release/mariadb/archive','default-20261231T101547Z-b26e65bf0e04.ndjson.zst',31,0,1,219,1798712147278000,1798712147278000,3),
(3,'/tmp/curator-release/mariadb/archive','default.provenance-20261231T101547Z-19021107c69c.ndjson.zst',31,1,2,697,1798712147278000,1798712147278000,18);
/*!40000 ALTER TABLE `curator_segments` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_sequences`
--

DROP TABLE IF EXISTS `curator_sequences`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_sequences` (
  `src` bigint(20) NOT NULL,
  `first` bigint(20) NOT NULL,
  `last` bigint(20) NOT NULL,
  PRIMARY KEY (`src`,`first`),
  KEY `curator_sequences_first` (`first`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_sequences`
--

LOCK TABLES `curator_sequences` WRITE;
/*!40000 ALTER TABLE `curator_sequences` DISABLE KEYS */;
INSERT INTO `curator_sequences` VALUES
(30,1,12);
/*!40000 ALTER TABLE `curator_sequences` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_state`
--

DROP TABLE IF EXISTS `curator_state`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_state` (
  `key` varchar(400) NOT NULL,
  `value` longtext NOT NULL,
  `due` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`key`),
  KEY `curator_state_due` (`due`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_state`
--

LOCK TABLES `curator_state` WRITE;
/*!40000 ALTER TABLE `curator_state` DISABLE KEYS */;
INSERT INTO `curator_state` VALUES
('cursor:pager','{\"where\":{\"level\":\"WARNING\"},\"asked\":{\"level\":\"WARNING\"},\"last_id\":3,\"removals\":0,\"placing\":1798712163220743,\"not_before\":null}',NULL),
('forgotten:cbc471ca60092bbe6c631f02bc57399b','1798712163147737',NULL),
('path:4c71a94a3884c50baea6a15859b56de6','{\"latest\":1798712147291000}',NULL),
('restated:415f22b2ae09c130d790e490b430f204','[\"1798712147278000\",\"788f1e236ac9215e\"]',NULL),
('restated:a027cbe632730e63f7595306b6369a5a','[\"08e6aa905e271b27\",\"1798712147278000\"]',NULL),
('restated:b3609947532b61654e073e4f4885e423','[\"1798712147278000\",\"85ae9a32076f200a\"]',NULL),
('restated:cde0fb0dec1400c54a0f7e7eafa73624','[\"1798712147278000\",\"7cd9057e4ee58ff7\"]',NULL),
('restated:e7e5b23bdc28c90be4221b30136fc36e','[\"09d274367c77cf3a\",\"1798712147278000\"]',NULL),
('restated:e998ed636906cc2c22634b5d99e43d85','[\"1798712147278000\",\"fc41ae2ce1f889f2\"]',NULL),
('upkeep:erasures','2',NULL),
('zones:4c71a94a3884c50baea6a15859b56de6','{\"streams\":{\"\":{\"shift\":0,\"last\":1798712147291000}}}',NULL);
/*!40000 ALTER TABLE `curator_state` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_statements`
--

DROP TABLE IF EXISTS `curator_statements`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_statements` (
  `name` bigint(20) NOT NULL,
  `event` bigint(20) NOT NULL,
  PRIMARY KEY (`name`,`event`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_statements`
--

LOCK TABLES `curator_statements` WRITE;
/*!40000 ALTER TABLE `curator_statements` DISABLE KEYS */;
INSERT INTO `curator_statements` VALUES
(1,7),
(1,10),
(1,13),
(1,14),
(1,17),
(2,8),
(2,17),
(2,18),
(3,12),
(3,17),
(3,18),
(5,6),
(5,7),
(5,18),
(6,8),
(6,18),
(7,6),
(7,18),
(7,8193),
(8,6),
(8,8),
(9,8),
(9,9),
(9,10),
(10,13),
(35,8193);
/*!40000 ALTER TABLE `curator_statements` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_tallies`
--

DROP TABLE IF EXISTS `curator_tallies`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_tallies` (
  `log` bigint(20) NOT NULL,
  `is_provenance` smallint(6) NOT NULL,
  `detail` longtext NOT NULL,
  PRIMARY KEY (`log`,`is_provenance`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_tallies`
--

LOCK TABLES `curator_tallies` WRITE;
/*!40000 ALTER TABLE `curator_tallies` DISABLE KEYS */;
INSERT INTO `curator_tallies` VALUES
(31,0,'{\"size\":337,\"filtered\":0,\"oldest\":1798712147289000,\"removals\":[]}'),
(31,1,'{\"size\":6623,\"filtered\":0,\"oldest\":1798712147289000,\"removals\":[]}'),
(34,0,'{\"size\":259,\"filtered\":0,\"oldest\":1798712163144993,\"removals\":[]}');
/*!40000 ALTER TABLE `curator_tallies` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_terms`
--

DROP TABLE IF EXISTS `curator_terms`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_terms` (
  `attribute` bigint(20) NOT NULL,
  `term` varchar(400) NOT NULL,
  `vertex` bigint(20) NOT NULL,
  PRIMARY KEY (`attribute`,`term`,`vertex`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_terms`
--

LOCK TABLES `curator_terms` WRITE;
/*!40000 ALTER TABLE `curator_terms` DISABLE KEYS */;
INSERT INTO `curator_terms` VALUES
(11,'2026-12-31T10:15:47.289604Z',5),
(11,'2026-12-31T10:15:47.290054Z',9),
(11,'2026-12-31T10:15:47.290930Z',1),
(12,'failed',9),
(12,'ok',1),
(12,'ok',5),
(13,'Bank',35),
(13,'fetch',5),
(13,'inputs of nightly',6),
(13,'nightly',1),
(13,'rates',7),
(13,'render',9),
(13,'shop',2),
(14,'2026-12-31T10:15:47.272170Z',1),
(14,'2026-12-31T10:15:47.278511Z',5),
(14,'2026-12-31T10:15:47.289768Z',9),
(15,'shop',1),
(15,'shop',5),
(15,'shop',9),
(16,'shop-1',1),
(16,'shop-1',5),
(16,'shop-1',9),
(17,'prov:SoftwareAgent',2),
(18,'7',3),
(19,'0.5',3),
(20,'true',3),
(21,'prov:Plan',3),
(22,'\0🙂',3),
(23,'01a2cb99-3d48-7211-b055-03272bdf93a3',5),
(23,'01a2cb99-3d48-7211-b055-03272bdf93a3',9),
(24,'true',6),
(25,'1',7),
(26,'ValueError',9),
(27,'no template',9),
(28,'Traceback (most recent call last):\n  File \"tests490b11566043eff0',9),
(36,'bank',35),
(36,'rates',7);
/*!40000 ALTER TABLE `curator_terms` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_text_blocks`
--

DROP TABLE IF EXISTS `curator_text_blocks`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_text_blocks` (
  `block` bigint(20) NOT NULL,
  `is_pending` smallint(6) NOT NULL,
  `first_time` bigint(20) NOT NULL,
  `last_time` bigint(20) NOT NULL,
  `has_provenance` smallint(6) NOT NULL,
  PRIMARY KEY (`block`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_text_blocks`
--

LOCK TABLES `curator_text_blocks` WRITE;
/*!40000 ALTER TABLE `curator_text_blocks` DISABLE KEYS */;
INSERT INTO `curator_text_blocks` VALUES
(-4,0,1798712147278000,1798712147278000,1),
(-2,0,1798712147278000,1798712147278000,0),
(0,0,1798712147289000,1798712163144993,1);
/*!40000 ALTER TABLE `curator_text_blocks` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_text_filters`
--

DROP TABLE IF EXISTS `curator_text_filters`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_text_filters` (
  `key` bigint(20) NOT NULL,
  `bits` longblob NOT NULL,
  PRIMARY KEY (`key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_text_filters`
--

LOCK TABLES `curator_text_filters` WRITE;
/*!40000 ALTER TABLE `curator_text_filters` DISABLE KEYS */;
INSERT INTO `curator_text_filters` VALUES
(-4,0x00000000),
(-2,0x01000008),
(0,0x5FC27A58),
(281474976710652,0x00000000),
(281474976710654,0x00000000),
(281474976710656,0x044A8042),
(562949953421308,0x00000000),
(562949953421310,0x41000000),
(562949953421312,0xCF11D02C),
(844424930131964,0x00000000),
(844424930131966,0x00000044),
(844424930131968,0xAFD636B0),
(1125899906842620,0x00000000),
(1125899906842622,0x00000000),
(1125899906842624,0x934516A2),
(1407374883553276,0x00000000),
(1407374883553278,0x00000000),
(1407374883553280,0x84B15864),
(1688849860263932,0x00000000),
(1688849860263934,0x00400040),
(1688849860263936,0xB80E17AB),
(1970324836974588,0x00000000),
(1970324836974590,0x00140000),
(1970324836974592,0x2C0D2660),
(2251799813685244,0x00000000),
(2251799813685246,0x10000020),
(2251799813685248,0x9EDE88EB),
(2533274790395900,0x00000000),
(2533274790395902,0x00000000),
(2533274790395904,0x4B6D0761),
(2814749767106556,0x00000000),
(2814749767106558,0x00000000),
(2814749767106560,0xB2AE3807),
(3096224743817212,0x00000000),
(3096224743817214,0x03805800),
(3096224743817216,0x0AC95E19),
(3377699720527868,0x00000000),
(3377699720527870,0x40000001),
(3377699720527872,0x106538C1),
(3659174697238524,0x00000000),
(3659174697238526,0x00000000),
(3659174697238528,0x18B92C79),
(3940649673949180,0x00000000),
(3940649673949182,0x0004A200),
(3940649673949184,0x289D9F18),
(4222124650659836,0x00000000),
(4222124650659838,0x00000000),
(4222124650659840,0x5081F587),
(4503599627370492,0x00000000),
(4503599627370494,0x00200400),
(4503599627370496,0xAC96E0CA),
(4785074604081148,0x00000000),
(4785074604081150,0x00000000),
(4785074604081152,0x08D5808C),
(5066549580791804,0x00000000),
(5066549580791806,0x01400000),
(5066549580791808,0xF151BCE4),
(5348024557502460,0x00000000),
(5348024557502462,0x00000000),
(5348024557502464,0x1A49286F),
(5629499534213116,0x00000000),
(5629499534213118,0x80002040),
(5629499534213120,0x9E088E66),
(5910974510923772,0x00000000),
(5910974510923774,0x00000000),
(5910974510923776,0x73083D91),
(6192449487634428,0x00000000),
(6192449487634430,0x00000000),
(6192449487634432,0xE0B2AC42),
(6473924464345084,0x00000000),
(6473924464345086,0x04100000),
(6473924464345088,0xDCD1019A),
(6755399441055740,0x00000000),
(6755399441055742,0x00000000),
(6755399441055744,0x81C5DE08),
(7036874417766396,0x00000000),
(7036874417766398,0x00000000),
(7036874417766400,0x6D028261),
(7318349394477052,0x00000000),
(7318349394477054,0x00000000),
(7318349394477056,0xAC5467E6),
(7599824371187708,0x00000000),
(7599824371187710,0x00000000),
(7599824371187712,0x44D144E1),
(7881299347898364,0x00000000),
(7881299347898366,0x00000000),
(7881299347898368,0xE5211677),
(8162774324609020,0x00000000),
(8162774324609022,0x00040002),
(8162774324609024,0x9DEE5ABE),
(8444249301319676,0x00000000),
(8444249301319678,0x000000C0),
(8444249301319680,0x8C7177A3),
(8725724278030332,0x00000000),
(8725724278030334,0x80200000),
(8725724278030336,0x81141A26),
(9007199254740988,0x00000000),
(9007199254740990,0x10000800),
(9007199254740992,0xFDBC550F),
(9288674231451644,0x00000000),
(9288674231451646,0x48100001),
(9288674231451648,0xD1559514),
(9570149208162300,0x00000000),
(9570149208162302,0x01000008),
(9570149208162304,0x98A01710),
(9851624184872956,0x00000000),
(9851624184872958,0x00000000),
(9851624184872960,0xB00656E8),
(10133099161583612,0x00000000),
(10133099161583614,0x00000000),
(10133099161583616,0xA5103228),
(10414574138294268,0x00000000),
(10414574138294270,0x00000000),
(10414574138294272,0x49828EB3),
(10696049115004924,0x00000000),
(10696049115004926,0x21004180),
(10696049115004928,0x3DC5ED36),
(10977524091715580,0x00000000),
(10977524091715582,0x00000000),
(10977524091715584,0x00B13018),
(11258999068426236,0x00000000),
(11258999068426238,0x00000840),
(11258999068426240,0x7A7736BC),
(11540474045136892,0x00000000),
(11540474045136894,0x00000000),
(11540474045136896,0x5061A847),
(11821949021847548,0x00000000),
(11821949021847550,0x00000000),
(11821949021847552,0x3410076E),
(12103423998558204,0x00000000),
(12103423998558206,0x00000000),
(12103423998558208,0x17904092),
(12384898975268860,0x00000000),
(12384898975268862,0x00000000),
(12384898975268864,0x6B42E95A),
(12666373951979516,0x00000000),
(12666373951979518,0x40081100),
(12666373951979520,0x6104A088),
(12947848928690172,0x00000000),
(12947848928690174,0x02000100),
(12947848928690176,0x42323961),
(13229323905400828,0x00000000),
(13229323905400830,0x00002080),
(13229323905400832,0x32012991),
(13510798882111484,0x00000000),
(13510798882111486,0x80004000),
(13510798882111488,0xE5FBB6C8),
(13792273858822140,0x00000000),
(13792273858822142,0x01500100),
(13792273858822144,0xB724109B),
(14073748835532796,0x00000000),
(14073748835532798,0x00010000),
(14073748835532800,0x18E6F341),
(14355223812243452,0x00000000),
(14355223812243454,0x00000000),
(14355223812243456,0xA387D351),
(14636698788954108,0x00000000),
(14636698788954110,0x00000000),
(14636698788954112,0x8F287453),
(14918173765664764,0x00000000),
(14918173765664766,0x00041000),
(14918173765664768,0xF447C2AA),
(15199648742375420,0x00000000),
(15199648742375422,0x00000000),
(15199648742375424,0xBCB2016C),
(15481123719086076,0x00000000),
(15481123719086078,0x00000000),
(15481123719086080,0x3C0951ED),
(15762598695796732,0x00000000),
(15762598695796734,0x00018000),
(15762598695796736,0x910210AD),
(16044073672507388,0x00000000),
(16044073672507390,0x010A8000),
(16044073672507392,0x79FAE7ED),
(16325548649218044,0x00000000),
(16325548649218046,0x00000000),
(16325548649218048,0x74223848),
(16607023625928700,0x00000000),
(16607023625928702,0x00008100),
(16607023625928704,0x42746C33),
(16888498602639356,0x00000000),
(16888498602639358,0x00000000),
(16888498602639360,0x630914CE),
(17169973579350012,0x00000000),
(17169973579350014,0x04800028),
(17169973579350016,0x47E6B294),
(17451448556060668,0x00000000),
(17451448556060670,0x40100000),
(17451448556060672,0x7C6A0694),
(17732923532771324,0x00000000),
(17732923532771326,0x00000000),
(17732923532771328,0x1029F83D);
/*!40000 ALTER TABLE `curator_text_filters` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_totals`
--

DROP TABLE IF EXISTS `curator_totals`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_totals` (
  `view` smallint(6) NOT NULL,
  `tier` smallint(6) NOT NULL,
  `number` bigint(20) NOT NULL,
  `first_time` bigint(20) NOT NULL,
  `last_time` bigint(20) NOT NULL,
  `last_id` bigint(20) NOT NULL,
  `entries` longblob DEFAULT NULL,
  PRIMARY KEY (`view`,`tier`,`number`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_totals`
--

LOCK TABLES `curator_totals` WRITE;
/*!40000 ALTER TABLE `curator_totals` DISABLE KEYS */;
INSERT INTO `curator_totals` VALUES
(0,-1,1,1798712147278000,1798712147278000,3,0x9195961F1D0004000001CF000663EB4E9778B0CF000663EB4E9778B003),
(0,-1,3,1798712147278000,1798712147278000,18,0x9195961F1D0200020002CF000663EB4E9778B0CF000663EB4E9778B011),
(0,0,0,1798712147289000,1798712163144993,19,0x9595961F1D0003000001CF000663EB4E97A3A8CF000663EB4E97A3A80495961F1D010300000ACF000663EB4E97A3A8CF000663EB4E97AB780595961F1D0005000001CF000663EB4E97A790CF000663EB4E97A7900B95961F1D0103010001CF000663EB4E97A790CF000663EB4E97A7900F959622220003002101CF000663EB4F899521CF000663EB4F89952113),
(1,-1,1,1798712147278000,1798712147278000,3,0x9195961F1D000400CE6B362B5301CF000663EB4E9778B0CF000663EB4E9778B003),
(1,-1,3,1798712147278000,1798712147278000,18,0x9195961F1D020002CE6B362B5302CF000663EB4E9778B0CF000663EB4E9778B011),
(1,0,0,1798712147289000,1798712163144993,19,0x9595961F1D000300CE6B362B5301CF000663EB4E97A3A8CF000663EB4E97A3A80495961F1D010300CE6B362B530ACF000663EB4E97A3A8CF000663EB4E97AB780595961F1D000500CE6B362B5301CF000663EB4E97A790CF000663EB4E97A7900B95961F1D010301CE6B362B5301CF000663EB4E97A790CF000663EB4E97A7900F95962222000300CE6B362B6301CF000663EB4F899521CF000663EB4F89952113),
(2,-1,1,1798712147278000,1798712147278000,3,0x9195971F1D000400CF0000103082D5298F0001CF000663EB4E9778B0CF000663EB4E9778B003),
(2,-1,3,1798712147278000,1798712147278000,18,0x90),
(2,0,0,1798712147289000,1798712163144993,19,0x9395971F1D000300CF00001F4EFAFCC29D0001CF000663EB4E97A3A8CF000663EB4E97A3A80495971F1D000500CF000074D9C2C119160001CF000663EB4E97A790CF000663EB4E97A7900B95972222000300D3FFFF833FC6C40C190001CF000663EB4F899521CF000663EB4F89952113);
/*!40000 ALTER TABLE `curator_totals` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_unfinished`
--

DROP TABLE IF EXISTS `curator_unfinished`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_unfinished` (
  `vertex` bigint(20) NOT NULL,
  PRIMARY KEY (`vertex`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_unfinished`
--

LOCK TABLES `curator_unfinished` WRITE;
/*!40000 ALTER TABLE `curator_unfinished` DISABLE KEYS */;
/*!40000 ALTER TABLE `curator_unfinished` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_version`
--

DROP TABLE IF EXISTS `curator_version`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_version` (
  `version_num` varchar(32) NOT NULL,
  PRIMARY KEY (`version_num`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_version`
--

LOCK TABLES `curator_version` WRITE;
/*!40000 ALTER TABLE `curator_version` DISABLE KEYS */;
INSERT INTO `curator_version` VALUES
('0006');
/*!40000 ALTER TABLE `curator_version` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Table structure for table `curator_vertices`
--

DROP TABLE IF EXISTS `curator_vertices`;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `curator_vertices` (
  `key` bigint(20) NOT NULL,
  `kinds` smallint(6) NOT NULL,
  `attributes` longtext NOT NULL,
  `first_seen` bigint(20) DEFAULT NULL,
  `last_seen` bigint(20) DEFAULT NULL,
  `detail` longtext NOT NULL,
  PRIMARY KEY (`key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_nopad_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;

--
-- Dumping data for table `curator_vertices`
--

LOCK TABLES `curator_vertices` WRITE;
/*!40000 ALTER TABLE `curator_vertices` DISABLE KEYS */;
INSERT INTO `curator_vertices` VALUES
(1,2,'{\"prov:endTime\":[\"2026-12-31T10:15:47.290930Z\"],\"curator:status\":[\"ok\"],\"prov:label\":[\"nightly\"],\"prov:startTime\":[\"2026-12-31T10:15:47.272170Z\"],\"curator:service\":[\"shop\"],\"curator:host\":[\"shop-1\"]}',1798712147278000,1798712147290000,'[[1798712147290930,\"ok\"],null]'),
(2,4,'{\"prov:label\":[\"shop\"],\"prov:type\":[{\"text\":\"prov:SoftwareAgent\",\"datatype\":\"xsd:QName\",\"language\":null}]}',1798712147278000,1798712147289000,''),
(3,1,'{\"size\":[7],\"ratio\":[0.5],\"ok\":[true],\"type\":[{\"text\":\"prov:Plan\",\"datatype\":\"xsd:QName\",\"language\":null}],\"é\":[\"\\u0000🙂\"]}',1798712147278000,1798712147290000,'[null,[[\"entity\",\"\"],[\"entity\",\"review\"]]]'),
(5,2,'{\"prov:endTime\":[\"2026-12-31T10:15:47.289604Z\"],\"curator:status\":[\"ok\"],\"prov:label\":[\"fetch\"],\"prov:startTime\":[\"2026-12-31T10:15:47.278511Z\"],\"curator:service\":[\"shop\"],\"curator:host\":[\"shop-1\"],\"curator:parent\":[\"01a2cb99-3d48-7211-b055-03272bdf93a3\"]}',1798712147278000,1798712147289000,'[[1798712147289604,\"ok\"],null]'),
(6,1,'{\"prov:label\":[\"inputs of nightly\"],\"curator:checkpoint\":[true]}',1798712147278000,1798712147289000,''),
(7,1,'{\"prov:label\":[\"rates\"],\"curator:version\":[\"1\"]}',1798712147278000,1798712164425540,''),
(8,1,'{}',1798712147289000,1798712147289000,''),
(9,2,'{\"prov:endTime\":[\"2026-12-31T10:15:47.290054Z\"],\"curator:status\":[\"failed\"],\"curator:exception_type\":[\"ValueError\"],\"curator:exception_text\":[\"no template\"],\"curator:traceback\":[\"Traceback (most recent call last):\\n  File \\\"tests/release/stores.py\\\", line 97, in _write_log\\nValueError: no template\"],\"prov:label\":[\"render\"],\"prov:startTime\":[\"2026-12-31T10:15:47.289768Z\"],\"curator:service\":[\"shop\"],\"curator:host\":[\"shop-1\"],\"curator:parent\":[\"01a2cb99-3d48-7211-b055-03272bdf93a3\"]}',1798712147289000,1798712147290000,'[[1798712147290054,\"failed\"],null]'),
(10,1,'{}',1798712147290000,1798712147290000,''),
(35,1,'{\"prov:label\":[{\"text\":\"Bank\",\"datatype\":null,\"language\":\"de\"}]}',1798712164425540,1798712164425540,'');
/*!40000 ALTER TABLE `curator_vertices` ENABLE KEYS */;
UNLOCK TABLES;

--
-- Temporary table structure for view `curator_view_attributes`
--

DROP TABLE IF EXISTS `curator_view_attributes`;
/*!50001 DROP VIEW IF EXISTS `curator_view_attributes`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `curator_view_attributes` AS SELECT
 NULL AS `vertex`,
 NULL AS `name`,
 NULL AS `value` */;
SET character_set_client = @saved_cs_client;

--
-- Temporary table structure for view `curator_view_edges`
--

DROP TABLE IF EXISTS `curator_view_edges`;
/*!50001 DROP VIEW IF EXISTS `curator_view_edges`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `curator_view_edges` AS SELECT
 NULL AS `id`,
 NULL AS `relation`,
 NULL AS `source`,
 NULL AS `target`,
 NULL AS `attributes` */;
SET character_set_client = @saved_cs_client;

--
-- Temporary table structure for view `curator_view_events`
--

DROP TABLE IF EXISTS `curator_view_events`;
/*!50001 DROP VIEW IF EXISTS `curator_view_events`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `curator_view_events` AS SELECT
 NULL AS `id`,
 NULL AS `time`,
 NULL AS `microseconds`,
 NULL AS `level`,
 NULL AS `log`,
 NULL AS `service`,
 NULL AS `host`,
 NULL AS `activity`,
 NULL AS `origin`,
 NULL AS `line`,
 NULL AS `message`,
 NULL AS `fields`,
 NULL AS `is_provenance`,
 NULL AS `rejected`,
 NULL AS `continues` */;
SET character_set_client = @saved_cs_client;

--
-- Temporary table structure for view `curator_view_vertices`
--

DROP TABLE IF EXISTS `curator_view_vertices`;
/*!50001 DROP VIEW IF EXISTS `curator_view_vertices`*/;
SET @saved_cs_client     = @@character_set_client;
SET character_set_client = utf8mb4;
/*!50001 CREATE VIEW `curator_view_vertices` AS SELECT
 NULL AS `id`,
 NULL AS `whole_id`,
 NULL AS `is_entity`,
 NULL AS `is_activity`,
 NULL AS `is_agent`,
 NULL AS `first_seen`,
 NULL AS `last_seen` */;
SET character_set_client = @saved_cs_client;

--
-- Final view structure for view `curator_view_attributes`
--

/*!50001 DROP VIEW IF EXISTS `curator_view_attributes`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`curator`@`%` SQL SECURITY INVOKER */
/*!50001 VIEW `curator_view_attributes` AS select `n`.`name` AS `vertex`,json_unquote(json_extract(json_keys(`v`.`attributes`),concat('$[',`a`.`number` - 1,']'))) AS `name`,json_unquote(coalesce(json_extract(`a`.`whole`,'$.text'),`a`.`whole`)) AS `value` from ((`store_84dcd15d`.`curator_vertices` `v` join `store_84dcd15d`.`curator_names` `n` on(`n`.`key` = `v`.`key`)) join JSON_TABLE(`v`.`attributes`, '$.*' COLUMNS (`number` FOR ORDINALITY, NESTED PATH '$[*]' COLUMNS (`whole`  JSON  PATH '$'))) `a`) */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;

--
-- Final view structure for view `curator_view_edges`
--

/*!50001 DROP VIEW IF EXISTS `curator_view_edges`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`curator`@`%` SQL SECURITY INVOKER */
/*!50001 VIEW `curator_view_edges` AS select `e`.`id` AS `id`,case `e`.`relation` when 0 then 'wasGeneratedBy' when 1 then 'used' when 2 then 'wasInformedBy' when 3 then 'wasStartedBy' when 4 then 'wasEndedBy' when 5 then 'wasInvalidatedBy' when 6 then 'wasDerivedFrom' when 7 then 'wasAttributedTo' when 8 then 'wasAssociatedWith' when 9 then 'actedOnBehalfOf' when 10 then 'wasInfluencedBy' when 11 then 'hadMember' when 12 then 'alternateOf' when 13 then 'specializationOf' when 14 then 'mentionOf' end collate utf8mb4_nopad_bin AS `relation`,`n_source`.`name` AS `source`,`n_target`.`name` AS `target`,json_extract(coalesce(nullif(`e`.`detail`,''),'[{}]'),'$[0]') AS `attributes` from ((`curator_edges` `e` left join `curator_names` `n_source` on(`n_source`.`key` = `e`.`source`)) left join `curator_names` `n_target` on(`n_target`.`key` = `e`.`target`)) */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;

--
-- Final view structure for view `curator_view_events`
--

/*!50001 DROP VIEW IF EXISTS `curator_view_events`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`curator`@`%` SQL SECURITY INVOKER */
/*!50001 VIEW `curator_view_events` AS select `e`.`id` AS `id`,TIMESTAMP'1970-01-01 00:00:00' + interval `e`.`time` microsecond AS `time`,`e`.`time` AS `microseconds`,case `e`.`level` when 1 then 'TRACE' when 2 then 'DEBUG' when 3 then 'INFO' when 4 then 'WARNING' when 5 then 'ERROR' when 6 then 'CRITICAL' end collate utf8mb4_nopad_bin AS `level`,`n_log`.`name` AS `log`,`n_service`.`name` AS `service`,`n_host`.`name` AS `host`,case when substr(`n_activity`.`name`,1,12) = 'curator:key/' then (select case when count(0) = 1 then min(`n`.`name`) end from (`curator_links` `l` join `curator_names` `n` on(`n`.`key` = `l`.`activity`)) where `l`.`link_key` = `e`.`activity`) else `n_activity`.`name` end AS `activity`,`n_origin`.`name` AS `origin`,nullif(`e`.`line`,0) AS `line`,`e`.`message` AS `message`,coalesce(nullif(`e`.`fields`,''),'{}') AS `fields`,`e`.`kind` <> 0 AS `is_provenance`,nullif(`e`.`rejected`,'') AS `rejected`,nullif(`e`.`continues`,0) AS `continues` from (((((`curator_events` `e` left join `curator_names` `n_log` on(`n_log`.`key` = `e`.`log`)) left join `curator_names` `n_service` on(`n_service`.`key` = `e`.`service`)) left join `curator_names` `n_host` on(`n_host`.`key` = `e`.`host`)) left join `curator_names` `n_activity` on(`n_activity`.`key` = `e`.`activity`)) left join `curator_names` `n_origin` on(`n_origin`.`key` = `e`.`origin`)) */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;

--
-- Final view structure for view `curator_view_vertices`
--

/*!50001 DROP VIEW IF EXISTS `curator_view_vertices`*/;
/*!50001 SET @saved_cs_client          = @@character_set_client */;
/*!50001 SET @saved_cs_results         = @@character_set_results */;
/*!50001 SET @saved_col_connection     = @@collation_connection */;
/*!50001 SET character_set_client      = utf8mb4 */;
/*!50001 SET character_set_results     = utf8mb4 */;
/*!50001 SET collation_connection      = utf8mb4_general_ci */;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`curator`@`%` SQL SECURITY INVOKER */
/*!50001 VIEW `curator_view_vertices` AS select `n`.`name` AS `id`,coalesce(`n`.`whole`,`n`.`name`) AS `whole_id`,`v`.`kinds` & 1 <> 0 AS `is_entity`,`v`.`kinds` & 2 <> 0 AS `is_activity`,`v`.`kinds` & 4 <> 0 AS `is_agent`,TIMESTAMP'1970-01-01 00:00:00' + interval `v`.`first_seen` microsecond AS `first_seen`,TIMESTAMP'1970-01-01 00:00:00' + interval `v`.`last_seen` microsecond AS `last_seen` from (`curator_vertices` `v` join `curator_names` `n` on(`n`.`key` = `v`.`key`)) */;
/*!50001 SET character_set_client      = @saved_cs_client */;
/*!50001 SET character_set_results     = @saved_cs_results */;
/*!50001 SET collation_connection      = @saved_col_connection */;
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;

-- Dump completed on 2026-12-31 10:16:09
