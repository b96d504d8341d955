<?php
// Installs WordPress (`install`), then adds people, media, posts, pages and comments (`fill`).

$_SERVER['HTTP_HOST'] = '127.0.0.1:' . getenv('APP_PORT');
$_SERVER['SERVER_NAME'] = '127.0.0.1';
const PASSWORD = 'Harbor-qa-2026';
if ($argv[1] === 'install') {
    define('WP_INSTALLING', true);
    function wp_new_blog_notification() {}
}
require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
if ($argv[1] === 'install') {
    wp_install('Harbor Sailing Club', 'mara', 'mara@example.com', true, '', PASSWORD);
    exit;
}

function paragraph($text) {
    return "<!-- wp:paragraph -->\n<p>$text</p>\n<!-- /wp:paragraph -->\n\n";
}

function picture($id) {
    $url = wp_get_attachment_image_url($id, 'large');
    return "<!-- wp:image {\"id\":$id,\"sizeSlug\":\"large\"} -->\n"
        . "<figure class=\"wp-block-image size-large\"><img src=\"$url\" alt=\"At the club\" class=\"wp-image-$id\"/></figure>\n"
        . "<!-- /wp:image -->\n\n";
}

wp_set_current_user(1);
wp_update_user(['ID' => 1, 'first_name' => 'Mara', 'last_name' => 'Holm', 'display_name' => 'Mara Holm']);
update_option('blogdescription', 'News from the water');
update_option('show_avatars', 0);  // they come from gravatar.com
update_option('admin_email_lifespan', strtotime('2100-01-01'));
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
create_initial_taxonomies();
flush_rewrite_rules(false);

$authors = [1];
$people = [
    ['jonas', 'Jonas', 'Weber', 'editor'], ['tomas', 'Tomás', 'Ortega', 'author'],
    ['chloe', 'Chloé', 'Martin', 'author'], ['olga', 'Ольга', 'Петрова', 'contributor'],
    ['amara', 'Amara', 'Obi', 'subscriber'], ['soren', 'Søren', 'Ågård', 'subscriber'],
];
foreach ($people as [$login, $first, $last, $role]) {
    $authors[] = wp_insert_user([
        'user_login' => $login, 'user_pass' => PASSWORD, 'user_email' => "$login@example.com",
        'first_name' => $first, 'last_name' => $last, 'role' => $role,
    ]);
}

$pictures = [];
foreach (glob('/run/app/incoming/*') as $file) {
    $id = media_handle_sideload(['name' => basename($file), 'tmp_name' => $file]);
    if (is_wp_error($id)) {
        throw new Exception($id->get_error_message());
    }
    if (wp_attachment_is_image($id)) {
        $pictures[] = $id;
    }
}

$categories = array_map('wp_create_category', ['Racing', 'Club life', 'Törns & Reisen']);
$categories[] = wp_create_category('Juniors', $categories[0]);
$tags = ['dinghy', 'safety', 'weather', 'café', 'volunteers'];
$topics = [
    'Spring regatta', 'Winter storage', 'Night sailing', 'Knots & splices', 'Ærø round trip',
    'Crane day', 'First aid course', 'Mooring fees', 'Fête du port',
];
$angles = ['what to bring', 'a report', 'dates and times', 'your questions', 'in pictures'];
$states = [7 => 'draft', 19 => 'draft', 23 => 'pending', 31 => 'private', 38 => 'trash'];
$posts = [];
foreach (range(0, 44) as $i) {
    $topic = $topics[$i % 9];
    $image = $pictures[$i % count($pictures)];
    $posts[] = $id = wp_insert_post([
        'post_title' => "$topic: {$angles[intdiv($i, 9)]}",
        'post_content' => paragraph('Here is what members asked us about ' . esc_html($topic) . '.')
            . ($i % 3 ? '' : picture($image))
            . paragraph('We meet at the clubhouse at <strong>nine</strong>. Guests are welcome.'),
        'post_status' => $states[$i] ?? 'publish',
        'post_author' => $authors[$i % 4],
        'post_date' => gmdate('Y-m-d H:i:s', strtotime('2024-01-08 09:30') + $i * 6 * DAY_IN_SECONDS),
        'post_category' => [$categories[$i % 4]],
        'tags_input' => [$tags[$i % 5], $tags[($i + 2) % 5]],
    ]);
    if ($i % 4 === 0) {
        set_post_thumbnail($id, $image);
    }
}
foreach (['The start is now at ten.', 'Lunch is included.'] as $addition) {
    $content = get_post($posts[44])->post_content . paragraph($addition);
    wp_update_post(['ID' => $posts[44], 'post_content' => $content]);
}

$pages = [];
foreach (['About' => '', 'History' => 'About', 'Committee' => 'About', 'Membership' => '', 'Anfahrt & Öffnungszeiten' => ''] as $title => $parent) {
    $pages[$title] = wp_insert_post([
        'post_type' => 'page', 'post_status' => 'publish', 'post_title' => $title,
        'post_parent' => $pages[$parent] ?? 0,
        'post_content' => paragraph('The club was founded in 1962 and has 240 members.'),
    ]);
}

$visitors = ['Noor Haddad', 'Zoë Brandt', 'Priya Nair', 'Иван Петров'];
$remarks = ['Can I bring my own boat?', 'Thank you, that was a fine day.', 'Is there parking nearby?'];
$comment = 0;
foreach (range(0, 27) as $i) {
    $comment = wp_insert_comment([
        'comment_post_ID' => $posts[44 - intdiv($i, 7)],
        'comment_author' => $visitors[$i % 4],
        'comment_author_email' => 'visitor' . $i % 4 . '@example.com',
        'comment_content' => $remarks[$i % 3],
        'comment_date' => gmdate('Y-m-d H:i:s', strtotime('2024-10-01 12:00') + $i * HOUR_IN_SECONDS),
        'comment_parent' => $i % 7 === 1 ? $comment : 0,
        'comment_approved' => [5 => 0, 12 => 0, 17 => 'spam', 20 => 0, 26 => 'trash'][$i] ?? 1,
    ]);
}

// What the first visits leave behind: keys, the theme's styles, and dismissed welcome guides.
array_map('wp_salt', ['auth', 'secure_auth', 'logged_in', 'nonce']);
WP_Theme_JSON_Resolver::get_user_data_from_wp_global_styles(wp_get_theme(), true);
update_site_option('can_compress_scripts', 0);
update_option('recently_activated', []);
update_user_meta(1, 'wp_persisted_preferences', [
    'core/edit-post' => ['welcomeGuide' => false, 'welcomeGuideTemplate' => false, 'isComplementaryAreaVisible' => true],
    'core/edit-site' => ['welcomeGuide' => false, 'welcomeGuideStyles' => false],
    '_modified' => gmdate('c'),
]);
