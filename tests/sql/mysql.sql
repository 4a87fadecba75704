/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
DROP TABLE IF EXISTS `posts`;
CREATE TABLE `posts` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `user_id` bigint DEFAULT NULL COMMENT 'the author\'s',
  `title` varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL DEFAULT '',
  `hidden` tinyint(1) NOT NULL DEFAULT '0',
  `state` enum('draft','live') DEFAULT 'draft',
  `touched` timestamp NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  UNIQUE KEY `by_title` (`user_id`,`title`(10)) USING BTREE,
  KEY `by_state` (`state`),
  FULLTEXT KEY `words` (`title`),
  CONSTRAINT `author` FOREIGN KEY (`user_id`) REFERENCES `users` (`id`) ON DELETE CASCADE
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4;
/*!40000 ALTER TABLE `posts` DISABLE KEYS */;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`app`@`%`*/ /*!50003 TRIGGER `tidy` BEFORE INSERT ON `posts` FOR EACH ROW BEGIN
  IF NEW.hidden THEN SET NEW.title = ''; END IF;
END */;;
DELIMITER ;
CREATE TABLE `users` (`id` bigint NOT NULL, `mail` text, PRIMARY KEY (`id`)) ENGINE=InnoDB;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`app`@`%` SQL SECURITY DEFINER */
/*!50001 VIEW `live` AS select `posts`.`id` AS `id` from `posts` */;
ALTER TABLE `users` CHANGE `mail` `email` varchar(80) NOT NULL AFTER `id`, ADD UNIQUE (`email`);
INSERT INTO `schema_migrations` (version) VALUES ('1'), ('2');
