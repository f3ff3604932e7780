// Stand-ins for plug-ins that Debian does not package. They keep to what the real ones were seen to do.
function standin_routes($space, $base, $option, $list, $update) {
    $admin = fn() => current_user_can('manage_options');
    register_rest_route($space, $base, ['permission_callback' => $admin,
        'callback' => fn($request) => $list(array_values(get_option($option, [])), $request)]);
    register_rest_route($space, "$base/(?P<id>\d+)", ['methods' => 'POST', 'permission_callback' => $admin,
        'callback' => function ($request) use ($option, $update) {
            $items = get_option($option);
            $item = $update($items[$request['id']], $request->get_json_params());
            if (!is_wp_error($item)) update_option($option, array_replace($items, [$request['id'] => $item]));
            return $item;
        }]);
}

add_action('rest_api_init', function () {
    standin_routes('pretty-links/v1', '/links', 'pretty_links',
        fn($all, $request) => array_values(array_filter($all, fn($l) => str_contains($l['slug'], $request['search']))),
        fn($link, $sent) => ['url' => $sent['url']] + $link);
    standin_routes('redirection/v1', '/redirect', 'redirections',
        fn($all, $request) => ['items' => array_values(
            array_filter($all, fn($rule) => str_contains($rule['url'], $request['filterBy']['url'])))],
        fn($rule, $sent) => isset($sent['url'], $sent['match_type']) ? $sent
            : new WP_Error('redirect_update_failed', 'Invalid source URL', ['status' => 400]));
    register_rest_field('thirstylink', '_ta_destination_url', [
        'get_callback' => fn($post) => get_post_meta($post['id'], '_ta_destination_url', true),
        'update_callback' => fn($url, $post) => update_post_meta($post->ID, '_ta_destination_url', $url)]);
});

add_action('init', function () {
    register_post_type('thirstylink', ['public' => true, 'show_in_rest' => true, 'exclude_from_search' => true,
        'supports' => ['title'], 'rewrite' => ['slug' => 'recommends']]);
    register_post_meta('post', '_elementor_data', ['single' => true, 'show_in_rest' => true,
        'auth_callback' => '__return_true']);
    add_shortcode('table', fn($given) => '<table class="tablepress"><tr><td>' . get_option("table_$given[id]") . '</table>');
});
add_filter('wp_sitemaps_post_types', fn($types) => array_diff_key($types, ['thirstylink' => 1]));

add_action('template_redirect', function () {
    $path = trim(strtok($_SERVER['REQUEST_URI'], '?'), '/');
    $go = fn($url, $by) => wp_redirect($url, 302, $by) && exit;
    foreach (get_option('pretty_links', []) as $link) $link['slug'] == $path && $go($link['url'], 'Pretty Links');
    foreach (get_option('redirections', []) as $rule) trim($rule['url'], '/') == $path && $go($rule['action_data']['url'], 'redirection');
    is_singular('thirstylink') && $go(get_post_meta(get_the_ID(), '_ta_destination_url', true), 'WordPress');
}, 1);

// Elementor shows its own data, and the post's text is a decoy.
add_filter('the_content', function ($content) {
    $data = json_decode(get_post_meta(get_the_ID(), '_elementor_data', true) ?: 'null', true);
    return $data ? '<div class="elementor">' . $data[0]['settings']['editor'] . '</div>' : $content;
});
