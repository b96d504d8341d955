<?php
// Adds people, media and pages with a history.

$_SERVER += ['HTTP_HOST' => '127.0.0.1', 'REMOTE_ADDR' => '127.0.0.1'];
define('DOKU_INC', '/usr/share/dokuwiki/');
define('NOSESSION', true);
require DOKU_INC . 'inc/init.php';

$auth = plugin_load('auth', 'authplain');
$people = [
    'mara' => 'Mara Holm', 'jonas' => 'Jonas Weber', 'tomas' => 'Tomás Ortega',
    'chloe' => 'Chloé Martin', 'olga' => 'Ольга Петрова', 'soren' => 'Søren Ågård',
];
foreach ($people as $login => $name) {
    $groups = $login === 'mara' ? ['admin', 'user'] : ['user'];
    $auth->createUser($login, 'Harbor-qa-2026', $name, "$login@example.com", $groups);
}

function save($id, $text, $summary = 'created') {
    global $people, $ID;
    static $count = 0;
    $_SERVER['REMOTE_USER'] = array_keys($people)[$count++ % count($people)];
    if (page_exists($id)) {
        sleep(1);  // a revision is named by its second
    }
    saveWikiText($ID = cleanID($id), $text, $summary);
}

$_SERVER['REMOTE_USER'] = 'mara';
foreach (glob('/run/app/incoming/*') as $file) {
    $id = 'port:' . basename($file);
    io_createNamespace($id, 'media');
    media_upload_finish($file, mediaFN($id), $id, mimetype($file)[1], true, 'copy');
}

$sections = [
    'port' => ['Berths', 'Cranes', 'Tide tables', 'Fuel dock', 'Cold storage', 'Rail links', 'Pilots', 'Ölwehr plan'],
    'office' => ['Holidays', 'Expenses', 'Night shifts', 'First day', 'Café rota', 'Keys and badges', 'Travel'],
    'it' => ['Printers', 'Backups', 'Radio channels', 'Wi-Fi', 'Laptops', 'Mail server', 'Release 2.1'],
];
$links = '';
foreach ($sections as $section => $titles) {
    $list = '';
    foreach ($titles as $i => $title) {
        $image = ['quay', 'crane', 'ferry'][$i % 3];
        save("$section:$title", "====== $title ======\n\nWhat every shift should know.((Checked each spring.))\n\n"
            . "===== Rules =====\n\n  - Tell the **harbor master** first.\n  - Fill in {{:port:forms.zip|the form}}.\n\n"
            . ($i % 2 ? "<code bash>\nharbor status --all\n</code>\n\n" : "{{:port:$image.png?300|The $image}}\n\n")
            . "===== Contacts =====\n\n^ Who ^ When ^\n| Jonas | Days |\n| Chloé | Nights |\n\nBack to [[$section:start]].\n");
        $list .= "  * [[$section:$title|$title]]\n";
    }
    $name = $section === 'it' ? 'IT' : ucfirst($section);
    save("$section:start", "====== $name ======\n\n$list");
    $links .= "  * [[$section:start|$name]]\n";
}
save('sidebar', "  * [[:start|Home]]\n$links");
save('it:Release 2.1', rawWiki('it:release_2.1') . "\nIt went out on a Tuesday.\n", 'add the day');
$start = "====== Harbor Handbook ======\n\nHow we run the port.\n\n$links\n===== Notices =====\n\n";
save('start', $start);
foreach (range(1, 24) as $week) {
    $start .= "  * Week $week: berth " . ($week % 7 + 1) . " is closed for cleaning.\n";
    save('start', $start, "notice for week $week");
}
